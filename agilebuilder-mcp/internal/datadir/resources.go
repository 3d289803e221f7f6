package datadir

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/safefile"
)

const resourcesFile = "resources/local.json"

// The types of resource.
const (
	Template = "template"
	Doc      = "doc"
)

// Resource is a template or a document, with its keys in the order that ag writes.
type Resource struct {
	ID          string   `json:"id"`
	Type        string   `json:"type"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitzero"`
	CreatedAt   string   `json:"createdAt,omitempty"`
	UpdatedAt   string   `json:"updatedAt,omitempty"`

	GitURL string `json:"gitUrl,omitempty"`
	Branch string `json:"branch,omitempty"`
	Subdir string `json:"subdir,omitempty"`
	// Variables is a copy of a template's questions, which ag never refreshes.
	Variables json.RawMessage `json:"variables,omitempty"`

	URI       string  `json:"uri,omitempty"`
	Content   *string `json:"content,omitempty"`
	Format    string  `json:"format,omitempty"`
	WordCount *int    `json:"wordCount,omitempty"`
}

// Text returns a document's content.
func (r Resource) Text() string {
	if r.Content == nil {
		return ""
	}
	return *r.Content
}

// SetText gives a document its content.
func (r *Resource) SetText(text string) {
	r.Content, r.WordCount = &text, new(len(strings.Fields(text)))
}

type store struct {
	Version int        `json:"version"`
	NextID  int64      `json:"nextId"`
	Items   []Resource `json:"items"`
}

func (d Dir) parseStore(data []byte) (store, error) {
	var s store
	if err := d.decode(resourcesFile, data, &s); err != nil {
		return store{}, err
	}
	if s.Version != 1 || s.NextID < 1 || s.Items == nil {
		return store{}, fault.New(fault.Config, "%s needs version 1, a positive nextId and a list of items.", d.pathOf(resourcesFile)).
			WithHint("Correct or restore the file. If a newer ag wrote it, update this server.")
	}
	return s, nil
}

// Resources returns the local resources, newest first.
func (d Dir) Resources() ([]Resource, error) {
	data, err := d.read(resourcesFile)
	if err != nil || data == nil {
		return nil, err
	}
	s, err := d.parseStore(data)
	return s.Items, err
}

// editResources hands change the store, and the same items with all their keys.
func (d Dir) editResources(ctx context.Context, change func(s *store, items []any) ([]any, error)) error {
	if err := d.checkWritable(); err != nil {
		return err
	}
	return safefile.Update(ctx, d.pathOf(resourcesFile), func(old []byte) ([]byte, error) {
		if old == nil {
			old = []byte(`{"version":1,"nextId":1,"items":[]}`)
		}
		s, err := d.parseStore(old)
		if err != nil {
			return nil, err
		}
		var whole json.RawMessage
		var stored struct{ Items []json.RawMessage }
		for _, view := range []any{&whole, &stored} {
			if err := d.decode(resourcesFile, old, view); err != nil {
				return nil, err
			}
		}
		items := make([]any, len(stored.Items))
		for i, item := range stored.Items {
			items[i] = item
		}
		if items, err = change(&s, items); err != nil {
			return nil, err
		}
		data, err := fileWith(whole, field{"nextId", s.NextID}, field{"items", items})
		if len(data) > maxFileBytes {
			return nil, fault.New(fault.TooLarge, "The local resources would be over the limit of %d MiB.", maxFileBytes>>20).WithHint("Remove some first.")
		}
		return data, err
	})
}

// Add stores a new resource, and returns it with its id and times.
func (d Dir) Add(ctx context.Context, r Resource) (Resource, error) {
	tags := []string{}
	for _, tag := range r.Tags {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	r.Tags, r.CreatedAt = tags, timestamp()
	r.UpdatedAt = r.CreatedAt
	err := d.editResources(ctx, func(s *store, items []any) ([]any, error) {
		// After a merge or an edit by hand, nextId may lag behind.
		for _, item := range s.Items {
			if id, err := strconv.ParseInt(item.ID, 10, 53); err == nil {
				s.NextID = max(s.NextID, id+1)
			}
		}
		r.ID = strconv.FormatInt(s.NextID, 10)
		s.NextID++
		return append([]any{r}, items...), nil
	})
	return r, err
}

// Remove deletes a resource and returns it. Its id is not used again.
func (d Dir) Remove(ctx context.Context, id string) (removed Resource, err error) {
	err = d.editResources(ctx, func(s *store, items []any) ([]any, error) {
		i, err := Index(s.Items, id)
		if err != nil {
			return nil, err
		}
		removed = s.Items[i]
		return slices.Delete(items, i, i+1), nil
	})
	return removed, err
}

// Index finds a local resource by its id.
func Index(items []Resource, id string) (int, error) {
	if i := slices.IndexFunc(items, func(r Resource) bool { return r.ID == id }); i >= 0 {
		return i, nil
	}
	var known []string
	for _, r := range items {
		known = append(known, r.ID+" ("+fault.Clip(r.Name)+")")
	}
	return 0, fault.New(fault.NotFound, "The local workspace has no resource %q.", fault.Clip(id)).
		WithHint("Valid ids: %s.", fault.Choices(known)).WithReason("RESOURCE_NOT_FOUND")
}
