//go:build unix

package tenon

import (
	"io/fs"
	"os"
	"syscall"
)

func isOurs(file fs.FileInfo) bool {
	return int(file.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
