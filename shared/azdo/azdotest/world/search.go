package world

func (w *World) addSearch() []Case { return nil }
