package store

import (
	"os"
	"slices"
	"sync"
)

// A databaseFile is zfeed's own descriptor of a SQLite file. Closing any descriptor of a file drops all of the process's
// locks on it. So the Stores of one file share a databaseFile, and close it after their connections.
type databaseFile struct {
	*os.File
	info   os.FileInfo
	stores int
}

var openFiles struct {
	sync.Mutex
	files []*databaseFile
}

// openDatabaseFile creates the file if need be. SQLite would make it readable by all, and gives its journals the same mode.
func openDatabaseFile(path string) (*databaseFile, error) {
	openFiles.Lock()
	defer openFiles.Unlock()
	if info, err := os.Stat(path); err == nil {
		for _, open := range openFiles.files {
			if os.SameFile(open.info, info) {
				open.stores++
				return open, nil
			}
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE, 0o600) // on Unix, a read-only database can still be exported
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	opened := &databaseFile{File: file, info: info, stores: 1}
	openFiles.files = append(openFiles.files, opened)
	return opened, nil
}

func (f *databaseFile) release() error {
	if f == nil {
		return nil
	}
	openFiles.Lock()
	defer openFiles.Unlock()
	if f.stores--; f.stores != 0 {
		return nil
	}
	openFiles.files = slices.DeleteFunc(openFiles.files, func(open *databaseFile) bool { return open == f })
	return f.Close()
}
