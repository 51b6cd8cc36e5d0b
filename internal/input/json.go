package input

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/view"
)

// A JSONField is a member to be picked from an object.
type JSONField struct {
	Name string
	// Value is a string's content, or any other value as it is written. It is
	// empty if the member is missing or null. Its memory is used again.
	Value    []byte
	IsString bool
}

// A JSONPicker picks members from objects, several times as fast as package json
// can. It accepts the same objects, and leaves invalid UTF-8 as it is.
type JSONPicker struct {
	Fields []JSONField
	name   []byte
	unused JSONField
}

// Pick sets the fields from an object. Of members with one name, the last counts.
func (p *JSONPicker) Pick(object []byte) error {
	for i := range p.Fields {
		p.Fields[i].Value, p.Fields[i].IsString = p.Fields[i].Value[:0], false
	}
	if p.pick(object) {
		return nil
	}
	if err := json.Unmarshal(object, new(json.RawMessage)); err != nil {
		return errors.New("broken JSON: " + err.Error())
	}
	return errors.New("the JSON is not an object")
}

func (p *JSONPicker) pick(rest []byte) (ok bool) {
	if rest, ok = expect(rest, '{'); !ok {
		return false
	}
	for more := !bytes.HasPrefix(rest, []byte{'}'}); more; rest, more = expect(rest, ',') {
		if p.name, rest, ok = unquote(p.name[:0], rest); !ok {
			return false
		}
		if rest, ok = expect(rest, ':'); !ok {
			return false
		}
		field := &p.unused
		if i := slices.IndexFunc(p.Fields, func(f JSONField) bool { return f.Name == string(p.name) }); i >= 0 {
			field = &p.Fields[i]
		}
		if rest, ok = field.read(rest); !ok {
			return false
		}
	}
	rest, ok = expect(rest, '}')
	return ok && len(rest) == 0
}

func (f *JSONField) read(source []byte) (rest []byte, ok bool) {
	if f.IsString = bytes.HasPrefix(source, []byte{'"'}); f.IsString {
		f.Value, rest, ok = unquote(f.Value[:0], source)
		return rest, ok
	}
	value := source[:valueLength(source)]
	if f.Value = f.Value[:0]; string(value) != "null" {
		f.Value = append(f.Value, value...)
	}
	return source[len(value):], json.Valid(value)
}

// valueLength finds the end of a value that is no string, if it is valid.
func valueLength(source []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || isJSONSpace(c)):
			return i
		case c == '}' || c == ']':
			depth--
		}
	}
	return len(source)
}

func isJSONSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func skipJSONSpace(source []byte) []byte {
	for len(source) > 0 && isJSONSpace(source[0]) {
		source = source[1:]
	}
	return source
}

// expect passes over c and the space round it.
func expect(source []byte, c byte) (rest []byte, found bool) {
	if source = skipJSONSpace(source); len(source) == 0 || source[0] != c {
		return source, false
	}
	return skipJSONSpace(source[1:]), true
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unquote returns the string at the start of source, in the memory of out.
func unquote(out, source []byte) (value, rest []byte, ok bool) {
	if len(source) == 0 || source[0] != '"' {
		return out, nil, false
	}
	// Names and IDs are short, and need no room for all that follows them.
	for i, c := range source[1:min(len(source), 48)] {
		if c == '"' {
			return append(out[:0], source[1:i+1]...), source[i+2:], true
		} else if c < ' ' || c == '\\' {
			break
		}
	}
	out = memory.Grow(out[:0], len(source))[:len(source)]
	for n, i := 0, 1; i < len(source); {
		if n, i = copyPlain(out, source, n, i); i == len(source) {
			break
		}
		switch c := source[i]; {
		case c == '"':
			return out[:n], source[i+1:], true
		case c >= ' ' && c != '\\':
			out[n], n, i = c, n+1, i+1
		case c == '\\' && i+1 < len(source) && unescaped[source[i+1]] != 0:
			out[n], n, i = unescaped[source[i+1]], n+1, i+2
		default:
			r, size := unescapeRune(source[i:])
			if size == 0 {
				return out[:0], nil, false
			}
			n, i = n+utf8.EncodeRune(out[n:], r), i+size
		}
	}
	return out[:0], nil, false
}

// copyPlain copies eight bytes at a time from source[i:] to out[n:], where n is
// less than i. It stops near the end, or at a quote, a control character or \u.
func copyPlain(out, source []byte, n, i int) (int, int) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for i+9 <= len(source) {
		word := binary.LittleEndian.Uint64(source[i : i+8])
		binary.LittleEndian.PutUint64(out[n:n+8], word)
		// Flipping one bit puts the quote right after the control characters.
		special := ((word ^ 2*ones - 0x21*ones) | (word ^ '\\'*ones - ones)) &^ word & tops
		if special == 0 {
			n, i = n+8, i+8
			continue
		}
		plain := bits.TrailingZeros64(special) / 8
		n, i = n+plain, i+plain
		c := unescaped[source[i+1]]
		if source[i] != '\\' || c == 0 {
			break
		}
		out[n], n, i = c, n+1, i+2
	}
	return n, i
}

// unescapeRune reads \uXXXX, or two of them that make a pair. The size is 0 for anything else.
func unescapeRune(source []byte) (r rune, size int) {
	const unitSize = len(`\uXXXX`)
	unit := func(source []byte) (rune, bool) {
		if len(source) < unitSize || string(source[:2]) != `\u` {
			return 0, false
		}
		n, err := strconv.ParseUint(view.String(source[2:unitSize]), 16, 16)
		return rune(n), err == nil
	}
	r, ok := unit(source)
	if !ok {
		return 0, 0
	}
	if utf16.IsSurrogate(r) {
		if low, _ := unit(source[unitSize:]); utf16.DecodeRune(r, low) != utf8.RuneError {
			return utf16.DecodeRune(r, low), 2 * unitSize
		}
	}
	return r, unitSize
}
