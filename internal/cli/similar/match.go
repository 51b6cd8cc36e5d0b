package similar

import (
	"bufio"
	"bytes"
	"strconv"
)

// writeMatch writes a line of two IDs and a similarity, and returns w's error.
func writeMatch(w *bufio.Writer, a, b []byte, similarity float64) error {
	line := append(appendID(w.AvailableBuffer(), a), '\t')
	line = append(appendID(line, b), '\t')
	_, err := w.Write(append(appendSimilarity(line, similarity), '\n'))
	return err
}

func appendSimilarity(dst []byte, similarity float64) []byte {
	const almostOne = 0.9999 // only equal sets show as 1
	if similarity < 1 {
		similarity = min(similarity, almostOne)
	}
	return strconv.AppendFloat(dst, similarity, 'f', 4, 64)
}

// appendID quotes an ID that would break the line or its columns.
func appendID(dst, id []byte) []byte {
	if bytes.ContainsAny(id, "\t\r\n") || bytes.HasPrefix(id, []byte{'"'}) {
		return strconv.AppendQuote(dst, string(id))
	}
	return append(dst, id...)
}
