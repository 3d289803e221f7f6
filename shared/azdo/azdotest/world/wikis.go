package world

type wikiArea struct{}

func (w *World) addWikis() []Case { return nil }
