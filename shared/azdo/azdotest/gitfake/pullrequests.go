package gitfake

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

// PullRequest is a pull request. Source and Target are full ref names.
type PullRequest struct {
	ID                         int
	Repository                 *repository
	Source, Target             string
	Title, Description, Status string
	IsDraft                    bool
	Author                     *azdotest.Person
	Reviewers                  []*Reviewer
	Threads                    []*Thread
	// Renames maps new paths to old ones.
	Renames map[string]string
	// Policies and Statuses are sent as they are.
	Policies, Statuses []object

	base   *Commit
	pushes []*Commit
}

// Reviewer is a person with a vote.
type Reviewer struct {
	*azdotest.Person
	Vote     int
	Required bool
}

// Open adds a pull request between two refs that have been pushed.
func (f *Fake) Open(pr *PullRequest) *PullRequest {
	pr.Target, pr.Status, pr.Author = cmp.Or(pr.Target, "refs/heads/main"), cmp.Or(pr.Status, "active"), cmp.Or(pr.Author, f.s.People[0])
	pr.ID = cmp.Or(pr.ID, len(f.PullRequests)+1)
	pr.base, pr.pushes = f.refs[pr.Repository][pr.Target], []*Commit{f.refs[pr.Repository][pr.Source]}
	f.PullRequests = append(f.PullRequests, pr)
	return pr
}

func (f *Fake) addPullRequestRoutes() {
	const all, one = " git/repositories/{repository}/pullrequests", " git/repositories/{repository}/pullrequests/{id}"
	criteria := []string{"$top", "$skip"}
	for _, name := range []string{"status", "sourceRefName", "targetRefName", "creatorId", "reviewerId"} {
		criteria = append(criteria, "searchCriteria."+name)
	}
	get := f.in(func(c *call, pr *PullRequest) reply { return reply{Body: pr.json(c.Version)} })
	f.s.Add([]azdotest.Route{
		{Pattern: "GET git/pullrequests/{id}", Handle: get},
		{Pattern: "GET" + one, Handle: get},
		{Pattern: "GET" + all, Query: criteria, Handle: f.s.InRepository(f.list)},
		{Pattern: "POST" + all, Handle: f.s.InRepository(f.create)},
		{Pattern: "PATCH" + one, Handle: f.in(update)},
		{Pattern: "GET" + one + "/commits", Query: []string{"continuationToken"}, Unlisted: []string{"continuationToken"}, Handle: f.in(f.pullRequestCommits)},
		{Pattern: "GET" + one + "/iterations", Handle: f.in(iterations)},
		{Pattern: "GET" + one + "/iterations/{iteration}/changes", Query: []string{"$top", "$skip"}, Unlisted: []string{"item"}, Handle: f.in(changes)},
		{Pattern: "GET" + one + "/workitems", Handle: f.in(f.workItems)},
		{Pattern: "GET" + one + "/statuses", Preview: []string{"5.0", "6.0"}, Handle: f.in(func(_ *call, pr *PullRequest) reply { return azdotest.List(pr.Statuses, "") })},
		{Pattern: "POST" + one + "/reviewers", Handle: f.in(f.addReviewers)},
		{Pattern: "PUT" + one + "/reviewers/{reviewer}", Handle: f.in(f.vote)},
		{Pattern: "GET" + one + "/threads", Query: []string{"$iteration", "$baseIteration"}, Handle: f.in(f.threads)},
		{Pattern: "POST" + one + "/threads", Handle: f.in(f.addThread)},
		{Pattern: "PATCH" + one + "/threads/{thread}", Handle: f.inThread(setStatus)},
		{Pattern: "POST" + one + "/threads/{thread}/comments", Handle: f.inThread(f.addComment)},
		{Pattern: "GET policy/evaluations", Query: []string{"artifactId"}, Preview: azdotest.AllVersions, NeedsProject: true, Handle: f.evaluations},
	}...)
}

// An id is found under any repository, as nothing says that the real service checks.
func (f *Fake) in(handle func(*call, *PullRequest) reply) func(*call) reply {
	return func(c *call) reply {
		if i := slices.IndexFunc(f.PullRequests, func(pr *PullRequest) bool { return pr.ID == c.Int("id", 0) }); i >= 0 {
			return handle(c, f.PullRequests[i])
		}
		return azdotest.Error(http.StatusNotFound, "GitPullRequestNotFoundException", "TF401180: No such pull request.")
	}
}

func (r *Reviewer) json() object {
	o := r.JSON()
	if o["vote"] = r.Vote; r.Required {
		o["isRequired"] = true
	}
	return o
}

func (pr *PullRequest) head() *Commit { return pr.pushes[len(pr.pushes)-1] }

func (pr *PullRequest) json(version string) object {
	reviewers := []object{}
	for _, r := range pr.Reviewers {
		reviewers = append(reviewers, r.json())
	}
	o := object{
		"pullRequestId": pr.ID, "codeReviewId": pr.ID, "repository": pr.Repository.JSON(version), "status": pr.Status, "title": pr.Title,
		"sourceRefName": pr.Source, "targetRefName": pr.Target, "isDraft": pr.IsDraft, "mergeStatus": "succeeded", "reviewers": reviewers,
		"createdBy": pr.Author.JSON(), "creationDate": when, "supportsIterations": true,
		"lastMergeSourceCommit": object{"commitId": pr.head().ID}, "lastMergeTargetCommit": object{"commitId": pr.base.ID},
		"url": azdotest.PublicURL("/_apis/git/repositories/%s/pullRequests/%d", pr.Repository.ID, pr.ID),
	}
	if pr.Description != "" {
		o["description"] = pr.Description
	}
	return o
}

func (f *Fake) list(c *call, r *repository) reply {
	wants := func(name string, values ...string) bool {
		return !c.Query.Has("searchCriteria."+name) || slices.Contains(values, c.Query.Get("searchCriteria."+name))
	}
	var all []object
	for _, pr := range slices.Backward(f.PullRequests) {
		var reviewers []string
		for _, r := range pr.Reviewers {
			reviewers = append(reviewers, r.ID)
		}
		if pr.Repository != r || !wants("status", pr.Status, "all") || !wants("sourceRefName", pr.Source) || !wants("targetRefName", pr.Target) ||
			!wants("creatorId", pr.Author.ID) || !wants("reviewerId", reviewers...) {
			continue
		}
		o := pr.json(c.Version)
		o["repository"] = object{"id": r.ID, "name": r.Name, "project": r.Project.JSON()}
		if units := utf16.Encode([]rune(pr.Description)); len(units) > 400 {
			o["description"] = string(utf16.Decode(units[:400]))
		}
		all = append(all, o)
	}
	return azdotest.List(azdotest.Window(all, c.Int("$skip", 0), c.Int("$top", 101)), "")
}

type texts struct {
	Title, Description *string
	IsDraft            *bool
}

func (t texts) apply(pr *PullRequest) (refusal reply, ok bool) {
	title, description := *cmp.Or(t.Title, &pr.Title), *cmp.Or(t.Description, &pr.Description)
	if n := len(utf16.Encode([]rune(title))); n == 0 || n > 400 || len(utf16.Encode([]rune(description))) > 4000 {
		return azdotest.Error(http.StatusBadRequest, "InvalidArgumentValueException", "Invalid argument value."), false
	}
	pr.Title, pr.Description, pr.IsDraft = title, description, *cmp.Or(t.IsDraft, &pr.IsDraft)
	return reply{}, true
}

func (f *Fake) create(c *call, r *repository) reply {
	var body struct {
		texts
		SourceRefName, TargetRefName string
	}
	c.Decode(&body)
	pr := &PullRequest{Repository: r, Source: body.SourceRefName, Target: body.TargetRefName}
	if f.refs[r][pr.Source] == nil || f.refs[r][pr.Target] == nil {
		return azdotest.Error(http.StatusBadRequest, "GitPullRequestCannotBeActivated", "TF401398: A branch no longer exists.")
	}
	if slices.ContainsFunc(f.PullRequests, func(other *PullRequest) bool {
		return other.Repository == r && other.Status == "active" && other.Source == pr.Source && other.Target == pr.Target
	}) {
		return azdotest.Error(http.StatusConflict, "GitPullRequestExistsException", "TF401179: An active pull request exists.")
	}
	if refusal, ok := body.apply(pr); !ok {
		return refusal
	}
	return reply{Status: http.StatusCreated, Body: f.Open(pr).json(c.Version)}
}

func update(c *call, pr *PullRequest) reply {
	var body texts
	c.Decode(&body)
	if pr.Status != "active" {
		return azdotest.Error(http.StatusBadRequest, "GitPullRequestNotEditableException", "TF401181: The pull request cannot be edited.")
	}
	if refusal, ok := body.apply(pr); !ok {
		return refusal
	}
	return reply{Body: pr.json(c.Version)}
}

func (f *Fake) pullRequestCommits(c *call, pr *PullRequest) reply {
	var all []object
	for commit := pr.head(); commit != nil && commit != pr.base; commit = commit.Parent {
		all = append(all, f.commitJSON(commit))
	}
	return azdotest.Paged(c, all, 20)
}

func iterations(_ *call, pr *PullRequest) reply {
	var all []object
	for i, push := range slices.Backward(pr.pushes) {
		all = append(all, object{
			"id": i + 1, "createdDate": when, "author": pr.Author.JSON(), "sourceRefCommit": object{"commitId": push.ID},
			"targetRefCommit": object{"commitId": pr.base.ID}, "commonRefCommit": object{"commitId": pr.base.ID},
		})
	}
	return azdotest.List(all, "")
}

// changes has a deleted file only under its original path, and lists folders too.
func changes(c *call, pr *PullRequest) reply {
	n := c.Int("iteration", 0)
	if n < 1 || n > len(pr.pushes) {
		return azdotest.Error(http.StatusNotFound, "GitPullRequestIterationNotFoundException", "No such iteration.")
	}
	before, after := maps.Clone(pr.base.Files), pr.pushes[n-1].Files
	all := []object{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		oldName := cmp.Or(pr.Renames[name], name)
		old, existed := before[oldName]
		delete(before, oldName)
		item := object{"path": name, "objectId": hash("blob", after[name])}
		entry := object{"item": item, "changeType": "add"}
		var types []string
		if existed && old != after[name] {
			types, item["originalObjectId"] = append(types, "edit"), hash("blob", old)
		}
		if oldName != name {
			types, entry["originalPath"] = append(types, "rename"), oldName
		}
		if existed && types == nil {
			continue
		} else if existed {
			entry["changeType"] = strings.Join(types, ", ")
		}
		all = append(all, entry)
		if len(all) == 1 {
			all = append(all, object{"item": object{"path": path.Dir(name), "isFolder": true}, "changeType": "edit"})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		all = append(all, object{"item": object{"path": nil, "originalObjectId": hash("blob", before[name])}, "originalPath": name, "changeType": "delete"})
	}
	for i, entry := range all {
		entry["changeId"], entry["changeTrackingId"] = i+1, i+1
	}
	skip, top := c.Int("$skip", 0), c.Int("$top", 100)
	if top > 2000 {
		return c.Reject("$top is at most 2000")
	}
	answer := object{"changeEntries": azdotest.Window(all, skip, top)}
	if skip+top < len(all) {
		answer["nextSkip"], answer["nextTop"] = skip+top, top
	}
	return reply{Body: answer}
}

// Artifact is how a work item links to the pull request.
func (pr *PullRequest) Artifact() string {
	return fmt.Sprintf("vstfs:///Git/PullRequestId/%s%%2F%s%%2F%d", pr.Repository.Project.ID, pr.Repository.ID, pr.ID)
}

func (f *Fake) workItems(_ *call, pr *PullRequest) reply {
	var all []object
	for _, id := range f.LinkedItems(pr.Artifact()) {
		all = append(all, object{"id": strconv.Itoa(id), "url": azdotest.PublicURL("/_apis/wit/workItems/%d", id)})
	}
	return azdotest.List(all, "")
}

// Policy is the evaluation of a blocking policy, of a build if buildID is set.
func Policy(kind, status string, buildID int) azdotest.Object {
	o := object{"status": status, "configuration": object{"isBlocking": true, "isEnabled": true, "type": object{"displayName": kind}, "settings": object{"displayName": nil}}}
	if buildID != 0 {
		o["context"] = object{"buildId": buildID, "buildDefinitionName": "storefront-ci", "isExpired": false}
	}
	return o
}

func (f *Fake) evaluations(c *call) reply {
	for _, pr := range f.PullRequests {
		if c.Query.Get("artifactId") == fmt.Sprintf("vstfs:///CodeReview/CodeReviewId/%s/%d", pr.Repository.Project.ID, pr.ID) {
			return azdotest.List(pr.Policies, "")
		}
	}
	return c.Reject("no pull request has that artifact id")
}

// reviewer adds the person if need be, and resets what the request leaves out.
func (f *Fake) reviewer(pr *PullRequest, id string) *Reviewer {
	i := slices.IndexFunc(f.s.People, func(p *azdotest.Person) bool { return p.ID == id })
	if i < 0 {
		return nil
	}
	r := &Reviewer{Person: f.s.People[i]}
	pr.Reviewers = append(slices.DeleteFunc(pr.Reviewers, func(other *Reviewer) bool { return other.ID == id }), r)
	return r
}

func (f *Fake) addReviewers(c *call, pr *PullRequest) reply {
	var body []struct{ ID string }
	c.Decode(&body)
	var added []object
	for _, entry := range body {
		r := f.reviewer(pr, entry.ID)
		if r == nil {
			return azdotest.Error(http.StatusBadRequest, "InvalidArgumentValueException", "No such identity.")
		}
		added = append(added, r.json())
	}
	return azdotest.List(added, "")
}

func (f *Fake) vote(c *call, pr *PullRequest) reply {
	var body struct {
		Vote       int
		IsRequired bool
	}
	c.Decode(&body)
	if c.Param("reviewer") != f.s.People[0].ID || body.Vote%5 != 0 {
		return c.Reject("a vote is the caller's own, and one of five values")
	}
	r := f.reviewer(pr, c.Param("reviewer"))
	r.Vote, r.Required = body.Vote, body.IsRequired
	return reply{Body: r.json()}
}
