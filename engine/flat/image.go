package flat

// Image writes or reads the arena.
func (a *Arena) Image(im *Image) {
	Each(im, &a.chunks, Slice)
	Value(im, &a.open)
}

// Image writes or reads the dictionary.
func (d *Dictionary) Image(im *Image) {
	Slice(im, &d.slots)
	Slice(im, &d.cells)
	d.arena.Image(im)
	Value(im, &d.seed)
}
