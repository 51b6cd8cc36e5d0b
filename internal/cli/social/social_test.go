package social_test

import (
	"testing"

	"github.com/hashloom/hashloom/internal/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Run(t) }
