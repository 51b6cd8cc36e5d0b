// Package manual holds the tests of the README and the docs. With the build tag
// "commands" they also run every command shown, which takes minutes and needs
// the ports 7470 to 7479.
package manual
