package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// file has a mode of its own, since Windows knows no executable bit.
type file struct {
	path string
	mode fs.FileMode
}

// stamp is every file's time, so that the same source gives the same archive.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func packTar(files []file) ([]byte, error) {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	w := tar.NewWriter(z)
	err := pack(files, func(name string, mode fs.FileMode, size int) (io.Writer, error) {
		return w, w.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(size), ModTime: stamp})
	})
	err = errors.Join(err, w.Close(), z.Close())
	return b.Bytes(), err
}

func packZip(files []file) ([]byte, error) {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	err := pack(files, func(name string, mode fs.FileMode, _ int) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(mode)
		return w.CreateHeader(header)
	})
	err = errors.Join(err, w.Close())
	return b.Bytes(), err
}

func pack(files []file, create func(name string, mode fs.FileMode, size int) (io.Writer, error)) error {
	for _, f := range files {
		data, err := os.ReadFile(f.path)
		if err != nil {
			return err
		}
		w, err := create(filepath.Base(f.path), f.mode, len(data))
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}
