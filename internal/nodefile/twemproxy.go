package nodefile

import (
	"fmt"
	"slices"
	"strings"
)

// fromTwemproxy rewrites the fields of a twemproxy server line, "host:port:weight
// [alias]" with or without its YAML dash and quotes, as ours. It returns those of
// any other line as they are.
func fromTwemproxy(fields []string) ([]string, error) {
	server := strings.Fields(strings.Trim(strings.TrimPrefix(strings.Join(fields, " "), "- "), `"'`))
	if len(server) == 0 {
		return fields, nil
	}
	parts := strings.Split(server[0], ":")
	isSocket := len(parts) == 2 && strings.HasPrefix(parts[0], "/")
	if !isSocket && len(parts) != 3 || slices.ContainsFunc(parts[1:], notDigits) {
		return fields, nil
	}
	addr, weight := strings.Join(parts[:len(parts)-1], ":"), parts[len(parts)-1]
	hasAlias := len(server) > 1 && !strings.Contains(server[1], "=")
	switch {
	case !hasAlias && isSocket:
		return nil, fmt.Errorf("the Unix socket %.80q is supported only with an alias", addr)
	case !hasAlias:
		return append([]string{addr, weight}, server[1:]...), nil
	case strings.HasSuffix(server[1], ":11211"):
		return nil, fmt.Errorf("the alias %.80q is not supported: a name loses its :11211 before it is hashed, and twemproxy keeps an alias whole", server[1])
	}
	return append([]string{server[1], weight, "addr=" + addr}, server[2:]...), nil
}

func notDigits(text string) bool { return text == "" || strings.Trim(text, "0123456789") != "" }
