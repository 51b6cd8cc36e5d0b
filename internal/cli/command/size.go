package command

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// SizeFlag adds a flag for a positive number of bytes, such as 4096 or 8KiB. K and
// KB mean KiB, and so on, as they do wherever blocks are measured.
func SizeFlag(cmd *cobra.Command, bytes *int, name, usage string) {
	cmd.Flags().Var((*size)(bytes), name, usage)
}

type size int

func (s *size) String() string { return strconv.Itoa(int(*s)) }

func (*size) Type() string { return "size" }

func (s *size) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 32)
	shift, known := map[string]int{
		"": 0, "b": 0, "k": 10, "kb": 10, "kib": 10, "m": 20, "mb": 20, "mib": 20, "g": 30, "gb": 30, "gib": 30,
	}[strings.TrimSpace(unit)]
	if err != nil || !known || n == 0 || n<<shift >= 1<<31 {
		return errors.New("give a whole number of bytes above 0 and below 2 GiB, such as 4096, 8KiB or 1MiB")
	}
	*s = size(n << shift)
	return nil
}
