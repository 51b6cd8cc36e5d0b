package input_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/testenv"
)

func pickLikeJSON(t testenv.T, object []byte) {
	picker := input.JSONPicker{Fields: []input.JSONField{{Name: "a"}}}
	var members map[string]json.RawMessage
	valid := json.Unmarshal(object, &members) == nil && members != nil
	testenv.Equal(t, "valid", picker.Pick(object) == nil, valid)
	if !valid || !utf8.Valid(object) {
		return
	}
	want, isString := string(members["a"]), bytes.HasPrefix(members["a"], []byte{'"'})
	if isString {
		testenv.OK(t, json.Unmarshal(members["a"], &want))
	} else if want == "null" {
		want = ""
	}
	testenv.Equal(t, "value", string(picker.Fields[0].Value), want)
	testenv.Equal(t, "is a string", picker.Fields[0].IsString, isString)
}

func FuzzJSONPicker(f *testing.F) {
	for _, seed := range []string{
		``, `{}`, `{,}`, `[]`, `null`, `{"a":1,}`, `{"a":1} x`, `{"a":01}`, `{"a":}`, `{"a" 1}`, `{"a":"`, `{"a":"\`, `{"a":tru}`,
		` { "b" : [1, {"a": "]\"}"}] , "\u0061" : -1.5e3 } `, `{"a":"x","a":null}`, `{"a":[}`, `{"a":1 2}`, "{\"a\":\"\t\"}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, object []byte) { pickLikeJSON(t, object) })
}

func TestJSONStrings(t *testing.T) {
	good := []string{"x", " !#", "eight ch", "中", `\n`, `\"`, `\\`, `\/`, `\u00e9`, `\ud83d`, `\uDE00`, "]\x7f"}
	testenv.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfN(rapid.SampledFrom(good), 0, 40)
		before, after := strings.Join(some.Draw(t, "before"), ""), strings.Join(some.Draw(t, "after"), "")
		for _, middle := range []string{"", `"`, `\x`, `\u12`, `\u+123`, "\x1f", "\x02", "\xff"} {
			pickLikeJSON(t, []byte(`{"a":"`+before+middle+after+`"}`))
		}
	})
}
