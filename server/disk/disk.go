// Package disk keeps a service's data in a folder: in one bbolt file, beside which lie the images of its indexes.
package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FileName is the file that Open keeps in its folder.
const FileName = "cusp.db"

// format is the version of how buckets map to the file. What they hold has its own, store.Format.
const format = 1

// The engine's buckets take a prefix, so that none can collide with the file's own.
const (
	ownBucket  = "cusp"
	formatKey  = "format"
	digestKey  = "digest"
	dataPrefix = "data/"
)

// lockWait lets a process that is shutting down release the file.
const lockWait = 500 * time.Millisecond

// The reasons for which Open refuses a folder, for errors.Is.
var (
	ErrInUse   = errors.New("another process is using it; stop that one, or choose another folder")
	ErrNewer   = errors.New("a newer Cusp wrote it; use that version, or choose another folder")
	ErrDamaged = errors.New("it is damaged or is not Cusp's; restore a backup, or choose another folder")
)

// Store is a store.Store on disk, with a store.Journal.
type Store struct {
	journal
	db      *bolt.DB
	images  *Images
	writers writers
}

// Open opens the store in a folder, creating both if need be so that only their owner can read
// them. When it refuses a file, it leaves it as it was.
func Open(dir string) (*Store, error) {
	path := filepath.Join(dir, FileName)
	s := &Store{journal: journal{dir: filepath.Join(dir, journalFolder)}, images: newImages(filepath.Join(dir, cacheFolder))}
	if err := guard(func() error { return s.open(path) }); err != nil {
		if s.db != nil {
			_ = s.db.Close() // the first error is the one to report
		}
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) open(path string) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Another process may write between the inspection, which shares the file, and the opening.
	var seen digest
	for inspected := false; ; inspected = true {
		if seen, err = s.inspect(path); err != nil {
			return err
		}
		if s.db, err = openFile(path, false); err != nil {
			return err
		}
		if seen.tx == 0 && s.isBlank() || seen.tx == s.lastTx() {
			break
		}
		if err := s.db.Close(); err != nil || inspected {
			return cmp.Or(err, ErrInUse)
		}
	}
	s.writers.digest = seen
	// The file holds connection strings, and a copy may have come with a wider mode.
	if err := os.Chmod(path, 0o600); err != nil {
		return err
	}
	if err := s.stamp(); err != nil {
		return err
	}
	s.images.open()
	s.journal.open()
	return nil
}

func openFile(path string, readOnly bool) (*bolt.DB, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, ReadOnly: readOnly, FreelistType: bolt.FreelistMapType, NoStatistics: true})
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil || fromSystem:
		return db, err
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrInUse
	default:
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
}

// inspect checks the file without the means to write to it, and creates it if there is none.
func (s *Store) inspect(path string) (found digest, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return found, s.create(path)
	} else if err != nil {
		return found, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		if s.images.exists() { // that folder is made last, so the file has been whole
			return found, fmt.Errorf("%w (it is empty)", ErrDamaged)
		}
		return found, s.create(path)
	}
	db, err := openFile(path, true)
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if found, err = checkPages(file, db.Info().PageSize); err != nil {
		return found, err
	}
	return found, db.View(func(tx *bolt.Tx) error { return checkFile(tx, found) })
}

// create leaves a whole file or an empty one, even on a full disk.
func (s *Store) create(path string) error {
	// These belong to a file that was deleted.
	s.images.discard()
	_ = os.RemoveAll(s.journal.dir)
	db, err := openFile(path, false)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EFBIG) || errors.Is(err, syscall.EDQUOT) {
		_ = os.Truncate(path, 0) // the first error is the one to report
	}
	if err != nil {
		return err
	}
	return db.Close()
}

func (s *Store) lastTx() (id uint64) {
	_ = s.db.View(func(tx *bolt.Tx) error { // it fails only once the file is closed
		id = uint64(tx.ID())
		return nil
	})
	return id
}

// isBlank reports whether the file has had no transaction. bbolt's first two are its empty heads.
func (s *Store) isBlank() bool { return s.lastTx() == 1 }

func checkFile(tx *bolt.Tx, found digest) error {
	own := tx.Bucket([]byte(ownBucket))
	if own == nil {
		if first, _ := tx.Cursor().First(); first != nil {
			return ErrDamaged
		}
		return nil // its creator stopped before the first write
	}
	switch version, err := strconv.Atoi(string(own.Get([]byte(formatKey)))); {
	case err != nil:
		return ErrDamaged
	case version > format:
		return fmt.Errorf("%w (its format is %d, and this one reads up to %d)", ErrNewer, version, format)
	}
	return found.verify(own.Get([]byte(digestKey)))
}

// stamp gives a new file its format version, and writes nothing to one that has it.
func (s *Store) stamp() error {
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails harmlessly after a commit
	if tx.Bucket([]byte(ownBucket)) != nil {
		return nil
	}
	own, err := tx.CreateBucket([]byte(ownBucket))
	if err != nil {
		return err
	}
	if err := own.Put([]byte(formatKey), []byte(strconv.Itoa(format))); err != nil {
		return err
	}
	return tx.Commit()
}

// guard turns bbolt's reactions to a damaged page, a panic or a fault in mapped memory, into an error.
func guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (%v)", ErrDamaged, cause)
		}
	}()
	return use()
}

// Scan implements store.Store.
func (s *Store) Scan(_ context.Context, bucket string, visit func(key string, value []byte) error) error {
	return guard(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			entries := tx.Bucket([]byte(dataPrefix + bucket))
			if entries == nil {
				return nil
			}
			return entries.ForEach(func(key, value []byte) error { return visit(string(key), value) })
		})
	})
}

// Images returns the place for the images of the store's indexes.
func (s *Store) Images() *Images { return s.images }

// Close waits for calls in progress and releases the folder.
func (s *Store) Close() error {
	s.Mark() // which closes the journal's file
	return s.db.Close()
}
