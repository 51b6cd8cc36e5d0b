package nodefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

func (l *List) readLines(twemproxy bool) error {
	return l.file.EachLine(func(line []byte, number int) error {
		text := strings.TrimSpace(string(line))
		fields := strings.Fields(text)
		if comment := slices.IndexFunc(fields, isComment); comment >= 0 {
			fields = fields[:comment]
		}
		if len(fields) == 0 {
			return nil
		}
		if l.IsRedisCluster = l.IsRedisCluster || len(l.Nodes) == 0 && isClusterNode(fields); l.IsRedisCluster {
			return l.addClusterNode(text, number)
		}
		var err error
		if twemproxy {
			if fields, err = fromTwemproxy(fields); err != nil {
				return l.file.At(number, err)
			}
		}
		node, err := parseNode(fields)
		if err != nil {
			return l.file.At(number, err)
		}
		return l.add(node, number)
	})
}

// isClusterNode knows a line of CLUSTER NODES by its ID and address.
func isClusterNode(fields []string) bool {
	return len(fields) > 2 && len(fields[0]) == 40 && strings.Contains(fields[1], ":") && !strings.Contains(fields[1], "=")
}

func (l *List) addClusterNode(line string, number int) error {
	node, isMaster, err := placement.ParseClusterNode(line)
	if err != nil {
		return l.file.At(number, err)
	} else if !isMaster {
		return nil
	}
	return l.add(node, number)
}

func isComment(field string) bool { return strings.HasPrefix(field, "#") }

// parseNode reads name [weight] [zone=Z] [addr=A] [label=value...].
func parseNode(fields []string) (placement.Node, error) {
	node := placement.Node{Name: fields[0], Labels: map[string]string{}}
	if strings.ContainsAny(node.Name, `,;"`) {
		return node, fmt.Errorf(`%.80q looks like a row of a table: put one node on a line, with spaces between its fields, or add a header such as "name,weight"`, node.Name)
	}
	seen := map[string]bool{}
	for i, field := range fields[1:] {
		key, value, isPair := strings.Cut(field, "=")
		switch {
		case !isPair && i == 0:
			key, value = "weight", field
		case !isPair || key == "":
			return node, fmt.Errorf("%.80q is not of the form zone=Z, addr=A or label=value", field)
		}
		if seen[strings.ToLower(key)] {
			return node, fmt.Errorf("%.80s is given twice", key)
		}
		seen[strings.ToLower(key)] = true
		if err := setField(&node, key, value); err != nil {
			return node, err
		}
	}
	return node, nil
}

func setField(node *placement.Node, key, value string) error {
	switch strings.ToLower(key) {
	case "weight":
		weight, err := input.Whole(value)
		if err != nil {
			return fmt.Errorf("the weight of %.80q: %w", node.Name, err)
		}
		return setWeight(node, weight)
	case "zone":
		node.Zone = value
	case "addr", "address":
		node.Addr = value
	case "drained":
		return setDrained(node, value)
	default:
		node.Labels[key] = value
	}
	return nil
}
