package gitfake

import (
	"net/http"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

// Thread is a discussion. Its id is its place in the list, from 1.
type Thread struct {
	Status    string
	IsDeleted bool
	Place     *Place
	Tracking  *Tracking
	Comments  []Comment
}

// Place is where in a file a thread is.
type Place struct {
	FilePath       string    `json:"filePath"`
	LeftFileStart  *Position `json:"leftFileStart,omitempty"`
	LeftFileEnd    *Position `json:"leftFileEnd,omitempty"`
	RightFileStart *Position `json:"rightFileStart,omitempty"`
	RightFileEnd   *Position `json:"rightFileEnd,omitempty"`
}

// Position counts from 1.
type Position struct {
	Line   int `json:"line"`
	Offset int `json:"offset"`
}

// Tracking is what a new thread says of the push that it was written on.
type Tracking struct {
	ChangeTrackingID int
	IterationContext struct{ FirstComparingIteration, SecondComparingIteration int }
}

// Comment is the service's own notice if it has no author, and is deleted if it has no text.
type Comment struct {
	Author *azdotest.Person
	Text   string
}

func (c Comment) json(id int) object {
	o := object{"id": id, "parentCommentId": min(id-1, 1), "publishedDate": when, "commentType": "text", "content": c.Text}
	if c.Author == nil {
		o["commentType"], o["author"] = "system", object{"displayName": `[Collection]\Project Collection Service Accounts`}
	} else {
		o["author"] = c.Author.JSON()
	}
	if c.Text == "" {
		o["isDeleted"] = true
		delete(o, "content")
	}
	return o
}

func (t *Thread) json(id int) object {
	var comments []object
	for i, c := range t.Comments {
		comments = append(comments, c.json(i+1))
	}
	o := object{"id": id, "publishedDate": when, "comments": comments, "threadContext": t.Place, "isDeleted": t.IsDeleted}
	if t.Status != "" {
		o["status"] = t.Status
	}
	return o
}

func (f *Fake) threads(_ *call, pr *PullRequest) reply {
	var all []object
	for i, t := range pr.Threads {
		all = append(all, t.json(i+1))
	}
	return azdotest.List(all, "")
}

type newComment struct {
	ParentCommentID      int
	Content, CommentType string
}

func (f *Fake) addThread(c *call, pr *PullRequest) reply {
	var body struct {
		Comments                 []newComment
		Status                   string
		ThreadContext            *Place
		PullRequestThreadContext *Tracking
	}
	c.Decode(&body)
	if len(body.Comments) != 1 || body.Comments[0].Content == "" {
		return c.Reject("a thread starts with a comment")
	}
	if at := body.ThreadContext; at != nil {
		positions := []*Position{at.LeftFileStart, at.LeftFileEnd, at.RightFileStart, at.RightFileEnd}
		if !strings.HasPrefix(at.FilePath, "/") || slices.ContainsFunc(positions, func(p *Position) bool { return p != nil && min(p.Line, p.Offset) < 1 }) {
			return c.Reject("a path starts with a slash, and lines and offsets count from 1")
		}
	}
	t := &Thread{Status: body.Status, Place: body.ThreadContext, Tracking: body.PullRequestThreadContext, Comments: []Comment{{f.s.People[0], body.Comments[0].Content}}}
	pr.Threads = append(pr.Threads, t)
	return reply{Body: t.json(len(pr.Threads))}
}

func (f *Fake) inThread(handle func(*call, *Thread) reply) func(*call) reply {
	return f.in(func(c *call, pr *PullRequest) reply {
		if id := c.Int("thread", 0); id >= 1 && id <= len(pr.Threads) {
			return handle(c, pr.Threads[id-1])
		}
		return azdotest.Error(http.StatusNotFound, "CommentThreadNotFoundException", "No such thread.")
	})
}

func setStatus(c *call, t *Thread) reply {
	var body struct{ Status string }
	c.Decode(&body)
	t.Status = body.Status
	return reply{Body: t.json(c.Int("thread", 0))}
}

func (f *Fake) addComment(c *call, t *Thread) reply {
	var body newComment
	c.Decode(&body)
	added := Comment{f.s.People[0], body.Content}
	t.Comments = append(t.Comments, added)
	return reply{Body: added.json(len(t.Comments))}
}
