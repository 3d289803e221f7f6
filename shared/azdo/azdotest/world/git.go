package world

type gitArea struct{}

func (w *World) addGit() []Case { return nil }
