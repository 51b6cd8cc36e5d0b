package socialfile

import (
	"slices"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
)

// What headers call their columns.
var (
	sourceNames = []string{"source", "src", "from", "fromnodeid", "sourceid", "fromid", "follower"}
	targetNames = []string{"target", "dst", "dest", "destination", "to", "tonodeid", "targetid", "toid", "followee", "followed"}
	queryNames  = []string{"query", "queryid", "request", "requestid", "session", "sessionid", "transaction", "order", "orderid"}
	objectNames = []string{"object", "objectid", "key", "item", "itemid", "product", "productid"}
	otherNames  = []string{"id", "node", "nodeid", "vertex", "user", "userid", "friend", "friendid", "nodea", "nodeb", "usera", "userb"}
	weightNames = []string{"weight", "weights", "count", "requests", "hits"}
	idNames     = slices.Concat(sourceNames, targetNames, queryNames, objectNames, otherNames)
)

func namesIDs(record []string) bool {
	named := 0
	for _, cell := range record {
		if input.ColumnIn([]string{strings.TrimRight(cell, "012")}, idNames...) == 0 {
			named++
		}
	}
	return named >= 2
}

// guessHeader knows one by its names, or by being words above nothing but numbers.
func (r Reader) guessHeader(name string, records *input.Records) {
	sample := records.Sample
	// In "user1 user2", "user2 user3" the first record is an edge like the rest.
	isUnique := func(record []string) bool {
		return (len(sample) > 1 || !strings.ContainsAny(record[0], "012")) && !slices.ContainsFunc(sample, func(other []string) bool {
			return !slices.Equal(other, record) && len(other) > 1 && slices.ContainsFunc(other[:2], func(id string) bool {
				stem := strings.TrimRight(id, "0123456789")
				return stem != "" && (stem == strings.TrimRight(record[0], "0123456789") || stem == strings.TrimRight(record[1], "0123456789"))
			})
		})
	}
	if records.FindHeader(func(record []string) bool { return namesIDs(record) && isUnique(record) }) {
		if slices.Equal(records.Header, sample[0]) {
			return
		}
	} else {
		isNumbers := func(record []string) bool { return isNumber(record[0]) && (len(record) == 1 || isNumber(record[1])) }
		first := slices.IndexFunc(sample, isNumbers)
		if first < 1 || first > input.MaxTitle+1 || len(sample)-first < 2 || slices.ContainsFunc(sample[first-1], isNumber) ||
			slices.ContainsFunc(sample[first:], func(record []string) bool { return !isNumbers(record) && !slices.Equal(record, sample[first-1]) }) {
			return
		}
		records.SetHeader(first - 1)
	}
	if r.Note != nil {
		r.Note("%s: took everything up to line %d as a header; --header=false reads it as data", name, records.HeaderLine())
	}
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789+-.,eE' ") == "" && strings.ContainsAny(text, "0123456789") && text[0]|0x20 != 'e'
}
