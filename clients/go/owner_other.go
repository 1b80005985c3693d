//go:build !unix

package tenon

import "io/fs"

// The daemon runs only on Unix, so elsewhere there is no default address to trust.
func isOurs(fs.FileInfo) bool { return false }
