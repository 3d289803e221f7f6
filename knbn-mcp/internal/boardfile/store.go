package boardfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/safefile"
)

const (
	maxFileBytes = 64 << 20
	boardsKept   = 8
)

// Store is a folder of boards. It is safe for concurrent use.
type Store struct {
	dir      string
	readOnly bool
	// Now is the clock. Tests replace it.
	Now func() time.Time

	mu    sync.Mutex
	slots map[string]*slot
}

// slot remembers the last state of one file.
type slot struct {
	// turn queues this process's writers, which would otherwise poll for the lock.
	turn chan struct{}
	mu   sync.Mutex // held while parsing, so that it is done once
	file *file
}

// New returns the store for a folder, which it does not open yet.
func New(dir string, readOnly bool) *Store {
	return &Store{dir: dir, readOnly: readOnly, Now: time.Now, slots: map[string]*slot{}}
}

func (s *Store) slot(name string) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots[name] == nil {
		for other := range s.slots {
			if len(s.slots) >= boardsKept {
				delete(s.slots, other)
			}
		}
		s.slots[name] = &slot{turn: make(chan struct{}, 1)}
	}
	return s.slots[name]
}

// List returns the folder's absolute path and the names of its boards.
func (s *Store) List() (dir string, names []string, err error) {
	d, err := s.open()
	if err != nil {
		return "", nil, err
	}
	defer d.Close()
	names, err = d.names()
	return d.Name(), names, err
}

// Loaded is a board as it is in its file now.
type Loaded struct {
	*board.Board
	// FileVersion is the format on disk; the board is always in the current one.
	FileVersion string
}

// Load reads a board. An empty filename means the default one.
func (s *Store) Load(filename string) (Loaded, error) {
	d, err := s.open()
	if err != nil {
		return Loaded{}, err
	}
	defer d.Close()
	name, err := d.find(filename)
	if err != nil {
		return Loaded{}, err
	}
	f, err := s.slot(name).current(d, name)
	if err != nil {
		return Loaded{}, err
	}
	return Loaded{f.board, f.version}, nil
}

func (sl *slot) current(d folder, name string) (*file, error) {
	sl.mu.Lock()
	defer sl.mu.Unlock()
	if sl.file != nil && d.holds(name, sl.file.raw) {
		return sl.file, nil
	}
	for attempt := 1; ; attempt++ {
		raw, err := d.read(name)
		if err != nil {
			return nil, err
		}
		f, err := parse(name, raw, sl.file)
		if err == nil {
			sl.file = f
			return f, nil
		}
		// KnBn's own programs save in place, so this may have been half a file.
		time.Sleep(20 * time.Millisecond)
		if attempt == 5 || d.holds(name, string(raw)) {
			return nil, err
		}
	}
}

func (d folder) openBoard(name string) (f *os.File, size int64, err error) {
	err = safefile.Retry(func() error {
		info, err := d.Stat(name)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() { // opening a pipe would block
			return fault.New(fault.InvalidArgument, "%s is not a plain file.", name).WithHint("Give a name from list_boards.")
		}
		size = info.Size()
		f, err = d.Open(name)
		return err
	})
	return f, size, err
}

func (d folder) read(name string) ([]byte, error) {
	f, size, err := d.openBoard(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > maxFileBytes {
		return nil, tooLarge(name)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, maxFileBytes))
	return data.Bytes(), err
}

func tooLarge(name string) error {
	return fault.New(fault.TooLarge, "%s is, or would be, over the limit of 64 MiB.", name).WithHint("Move finished tasks to another board.")
}

// holds reports whether the file has exactly these bytes. Its time and size
// would miss a quick edit.
func (d folder) holds(name, raw string) bool {
	f, size, err := d.openBoard(name)
	if err != nil {
		return false
	}
	defer f.Close()
	if size != int64(len(raw)) {
		return false
	}
	for buffer := make([]byte, min(size+1, 64<<10)); ; {
		n, err := f.Read(buffer)
		if n > len(raw) || raw[:n] != string(buffer[:n]) {
			return false
		}
		if raw = raw[n:]; err != nil {
			return errors.Is(err, io.EOF) && raw == ""
		}
	}
}

// Saved is the outcome of a write.
type Saved struct {
	*board.Board
	// Changed is false if there was nothing to save.
	Changed bool
	// Backup names the copy of the old file, if a migration made one.
	Backup string
}

// Edit applies change to a board and saves it. Change runs again if another
// program writes the file meanwhile. An old board is migrated, with a backup.
func (s *Store) Edit(ctx context.Context, filename string, change func(*board.Draft) error) (Saved, error) {
	return s.update(ctx, filename, true, func(name string, f *file) (*file, error) {
		now := s.Now()
		draft := f.board.Edit(now)
		if err := change(draft); err != nil || !draft.Changed() {
			return nil, err
		}
		return f.with(name, draft, board.Timestamp(now))
	})
}

// Migrate saves an old board in the current format, and leaves any other alone.
func (s *Store) Migrate(ctx context.Context, filename string, backup bool) (Saved, error) {
	return s.update(ctx, filename, backup, func(name string, f *file) (*file, error) {
		if f.version != OldVersion {
			return nil, nil
		}
		return f.migrated(name, board.Timestamp(s.Now()))
	})
}

var errOvertaken = fault.New(fault.Conflict, "Another program keeps changing the board.").WithHint("Nothing was saved. Try again.")

// update replaces a file with what next makes of it, unless that is nil.
func (s *Store) update(ctx context.Context, filename string, backup bool, next func(name string, f *file) (*file, error)) (Saved, error) {
	d, err := s.open()
	if err != nil {
		return Saved{}, err
	}
	defer d.Close()
	name, err := d.find(filename)
	if err != nil {
		return Saved{}, err
	}
	sl := s.slot(name)
	unlock, err := s.lock(ctx, d, name, sl)
	if err != nil {
		return Saved{}, err
	}
	defer unlock()
	const attempts = 20
	for range attempts {
		old, err := sl.current(d, name)
		if err != nil {
			return Saved{}, err
		}
		f, err := next(name, old)
		if err != nil || f == nil {
			return Saved{Board: old.board}, err
		}
		copied, err := d.replace(name, old, f, backup && old.version == OldVersion)
		if errors.Is(err, errOvertaken) {
			continue
		} else if err != nil {
			return Saved{}, err
		}
		sl.mu.Lock()
		sl.file = f
		sl.mu.Unlock()
		return Saved{Board: f.board, Changed: true, Backup: copied}, nil
	}
	return Saved{}, errOvertaken
}

func (s *Store) lock(ctx context.Context, d folder, name string, sl *slot) (unlock func(), err error) {
	if s.readOnly {
		return nil, fault.New(fault.NotAllowed, "This server is read-only.").WithHint("Start it without --read-only.")
	}
	select {
	case sl.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release, err := safefile.Lock(ctx, d.Root, name)
	if err != nil {
		<-sl.turn
		return nil, err
	}
	return func() { release(); <-sl.turn }, nil
}

// replace writes f in the place of old, and returns the name of any backup.
func (d folder) replace(name string, old, f *file, backup bool) (copied string, err error) {
	info, err := d.Stat(name)
	switch {
	case err != nil:
		return "", err
	case len(f.raw) > maxFileBytes:
		return "", tooLarge(name)
	case info.Mode().Perm()&0o222 == 0: // a rename would not care
		return "", fault.New(fault.Forbidden, "%s is marked read-only.", name).WithHint("Make the file writable.")
	}
	if backup {
		if copied, err = d.backUp(name, old.raw, info.Mode().Perm()); err != nil {
			return "", err
		}
	}
	err = safefile.Replace(d.Root, name, f.raw, 0o666, func() error {
		if !d.holds(name, old.raw) {
			return errOvertaken
		}
		return nil
	})
	if err != nil && copied != "" {
		_ = d.Remove(copied) // the original is still in place
	}
	return copied, err
}

// backUp copies raw to name.bak or, if that is taken, name.bak.1 and so on.
func (d folder) backUp(name, raw string, perm fs.FileMode) (string, error) {
	for n, copied := 1, name+".bak"; ; n, copied = n+1, fmt.Sprintf("%s.bak.%d", name, n) {
		if _, err := d.Lstat(copied); errors.Is(err, fs.ErrNotExist) {
			return copied, safefile.Replace(d.Root, copied, raw, perm, nil)
		} else if err != nil {
			return "", err
		}
	}
}

// Create makes a new board. An empty filename is derived from the board's name.
func (s *Store) Create(ctx context.Context, filename, boardName string, description *string) (name string, b *board.Board, err error) {
	d, err := s.open()
	if err != nil {
		return "", nil, err
	}
	defer d.Close()
	if filename == "" {
		filename = nameFor(boardName)
	}
	if name, err = d.local(filename); err != nil {
		return "", nil, err
	}
	// The lock library opens by path, so the folder must first be known to be inside.
	if _, err := d.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, outside(filename)
	}
	unlock, err := s.lock(ctx, d, name, s.slot(name))
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	b = board.New(boardName, description, s.Now())
	text, err := newText(b)
	if err != nil {
		return "", nil, err
	}
	return name, b, safefile.Replace(d.Root, name, text, 0o666, func() error {
		if _, err := d.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return fault.New(fault.Conflict, "Board file %s already exists.", name).WithHint("Give another filename.")
	})
}
