package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/hashloom/hashloom/internal/testenv"
)

func keysOf(f *File) (keys []string, err error) {
	err = f.EachLine(func(line []byte, number int) error {
		if key := Key(line); len(key) > 0 {
			keys = append(keys, fmt.Sprintf("%d:%s", number, key))
		}
		return nil
	})
	return keys, err
}

func packed(text string, pack func(io.Writer) io.WriteCloser) string {
	var buffer bytes.Buffer
	w := pack(&buffer)
	testenv.Must(io.WriteString(w, text))
	testenv.Must(0, w.Close())
	return buffer.String()
}

func gzipped(text string) string {
	return packed(text, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func TestEveryFormOfAKeyFile(t *testing.T) {
	const text = " a \n\nkéy\r\n\r\nb\rc"
	for name, content := range map[string]string{
		"plain.txt": text,
		"bom.txt":   "\ufeff" + text,
		"utf16.txt": testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"keys.GZ":   gzipped("\ufeff" + text),
		"keys.zst":  packed(text, func(w io.Writer) io.WriteCloser { return testenv.Must(zstd.NewWriter(w)) }),
	} {
		testenv.OK(t, With(testenv.File(t, name, content), func(f *File) error {
			testenv.Equal(t, name, testenv.Must(keysOf(f)), []string{"1: a ", "3:kéy", "5:b\rc"})
			return nil
		}))
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	whole := gzipped(strings.Repeat("key\n", 1000))
	read := func(paths ...string) error {
		return Each(paths, func(f *File) error {
			_, err := keysOf(f)
			return err
		})
	}
	testenv.ErrorHas(t, read(testenv.File(t, "cut.gz", whole[:len(whole)-9])), "cut.gz: the compressed data is cut short")
	testenv.ErrorHas(t, read(testenv.File(t, "empty.gz", "")), "empty.gz: the compressed data is cut short")
	testenv.ErrorHas(t, read(testenv.File(t, "plain.zst", "not packed")), "plain.zst: ")
	testenv.ErrorHas(t, read(testenv.File(t, "cut.gz", ""), "missing.txt"), "missing.txt: ")
}

func TestListWithOnlyCarriageReturns(t *testing.T) {
	_, err := keysOf(&File{Name: "f", reader: strings.NewReader("a\rb\r")})
	testenv.ErrorHas(t, err, "f: the lines end in CR alone")
	testenv.Equal(t, "keys", testenv.Must(keysOf(&File{reader: strings.NewReader("a\nb\rc")})), []string{"1:a", "2:b\rc"})
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, min(len(p), 1<<20))), nil
}

func TestLineLimit(t *testing.T) {
	long := strings.Repeat("x", 3*blockSize)
	testenv.Equal(t, "keys", testenv.Must(keysOf(&File{reader: strings.NewReader("a\n" + long + "\nb")})), []string{"1:a", "2:" + long, "3:b"})
	_, err := keysOf(&File{Name: "f", reader: io.MultiReader(strings.NewReader("a\n"), endless('x'))})
	testenv.ErrorHas(t, err, "f:2: the line is longer than the limit of 64 MiB")
	_, err = rowsOf(io.MultiReader(strings.NewReader("key,bytes\n\""), endless('x')))
	testenv.ErrorHas(t, err, "f:2:", "limit of 64 MiB")
}

func FuzzLines(f *testing.F) {
	f.Add("a\r\n\nb\n\nc")
	f.Fuzz(func(t *testing.T, text string) {
		var joined []byte
		file := &File{reader: iotest.DataErrReader(iotest.HalfReader(strings.NewReader(text)))}
		testenv.OK(t, file.EachLine(func(line []byte, number int) error {
			testenv.Equal(t, "number", number, 1+bytes.Count(joined, []byte{'\n'}))
			joined = append(joined, line...)
			return nil
		}))
		testenv.Equal(t, "lines", string(joined), text)
	})
}

func rowsOf(r io.Reader) (rows []string, err error) {
	table, err := (&File{Name: "f", reader: r}).Table(Named("key"), Optional("bytes"))
	if err != nil {
		return nil, err
	}
	err = table.Each(func() error {
		n, err := table.Whole(1, -1)
		rows = append(rows, fmt.Sprint(table.Cell(0), "=", n))
		return err
	})
	return rows, err
}

func TestEveryFormOfATable(t *testing.T) {
	for _, text := range []string{
		"key,bytes\na b,1200\nc,\n",
		"Bytes;KEY\r\n1200,00;a b\r\n;c",
		"key\tother\tbytes\na b\t\t1 200\nc\n",
		"key|bytes\na b|1.2E+03\nc|\n",
		"key, bytes\na b, 1200\nc, \n",
		"sep=;\n\"key\";\"bytes\"\n\"a b\";1200\nc;\n",
		"Keys by size, 2026\nkey\n\n,key,bytes,\n,,,\n,a b,\"1,200\",\n\n,c,,\n,,,\n",
		"```csv\nkey,bytes\na b,1200\nc,\n```\n",
		"key,bytes\na b,1200\nkey,bytes\nc\n",
	} {
		rows, err := rowsOf(strings.NewReader(text))
		testenv.OK(t, err)
		testenv.Equal(t, text, rows, []string{"a b=1200", "c=-1"})
	}
}

func TestBadTables(t *testing.T) {
	for text, want := range map[string]string{
		"":                              `f: no header names the column "key"`,
		"id,size\n1,2\n":                `the file starts with "id,size"`,
		"key,bytes\ra,1\r":              "CR alone",
		"title\nkey,Key\n":              `f:2: the header has two columns named "key"`,
		"title\nkey,bytes\n\na,b,1\n":   "f:4: the row has 3 cells and the header 2",
		"key,bytes\n\"a,1\nb,2\nc,3\n":  "f:2: a quote is never closed",
		"key;bytes\na;1\nb;1.200\n":     `f:3: bytes: "1.200" could be 1200 or have decimals`,
		"key,bytes\n\"a\nb\",1\nc,many": `f:4: bytes: "many" is not a whole number`,
	} {
		_, err := rowsOf(strings.NewReader(text))
		testenv.ErrorHas(t, err, want)
	}
}

func TestRawRows(t *testing.T) {
	rows := []string{"\"a\"\"\r\nb\",1\r\n", "5\" disk,2\n", "c,3"}
	table := testenv.Must((&File{reader: strings.NewReader("title\nkey,n\r\n\r\n" + strings.Join(rows, ""))}).Table(Named("key")))
	testenv.Equal(t, "header", string(table.RawHeader), "key,n\r\n")
	for _, want := range rows {
		testenv.OK(t, table.Next())
		testenv.Equal(t, "row", string(table.Raw()), want)
	}
	testenv.Equal(t, "end", errors.Is(table.Next(), io.EOF), true)
}

func FuzzTable(f *testing.F) {
	f.Add("title\nkey;bytes\n\"a\nb\";1 200\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := rowsOf(strings.NewReader(text)); err != nil {
			testenv.ErrorHas(t, err, "f:")
		}
	})
}

func TestWhole(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "-3": -3, "+7": 7, "007": 7, "2.0": 2, "2,00": 2, "1e3": 1000, "1'200": 1200, "1\u00a0200": 1200,
		"1,200,000": 1_200_000, "1.200.000": 1_200_000, "1.200,00": 1200, "1,200.0": 1200, "9007199254740993": 1<<53 + 1,
	} {
		testenv.Equal(t, text, testenv.Must(Whole(text)), want)
	}
	for text, want := range map[string]string{
		"1,000": "could be 1000", "1.500": "could be 1500", "99999999999999999999": "too large", "1e999": "too large",
		"1.5": "not a whole", "1,200.500": "not a whole", "0x10": "not a whole", "NaN": "not a whole", "": "not a whole", "50%": "not a whole",
	} {
		_, err := Whole(text)
		testenv.ErrorHas(t, err, want)
	}
}
