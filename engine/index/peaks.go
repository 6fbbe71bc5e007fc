package index

// BlockSize is the number of postings that one Peak sums up.
const BlockSize = 32

// noLength stands in a Peak for a kind of posting that does not occur.
const noLength = ClassesPerShard

// Peak bounds the scores in a run of postings, whatever the statistics are or become.
type Peak struct {
	once, more uint8 // the shortest length among the documents that hold the term once, and more often
	times      uint8 // the most often
}

var noPeak = Peak{once: noLength, more: noLength}

func (p *Peak) include(posting Posting, class Class) {
	if length := uint8(class % ClassesPerShard); posting.Times() == 1 {
		p.once = min(p.once, length)
	} else {
		p.more, p.times = min(p.more, length), max(p.times, uint8(posting.Times()))
	}
}

// Peaks returns the peak of each block of a term's postings, and that of them all. A short list has none.
func (t *Text) Peaks(term uint32) (blocks []Peak, whole Peak) {
	h := t.lists.headers[term]
	if h.length <= ShortList {
		return nil, noPeak
	}
	t.lazy.Lock()
	defer t.lazy.Unlock()
	l := &t.lists.long[h.at[0]]
	if l.summed == 0 {
		l.peak = noPeak
	}
	for ; l.summed < len(l.postings); l.summed++ {
		if l.summed%BlockSize == 0 {
			l.peaks = append(l.peaks, noPeak)
		}
		posting := l.postings[l.summed]
		l.peaks[len(l.peaks)-1].include(posting, t.classes[posting.Doc()])
		l.peak.include(posting, t.classes[posting.Doc()])
	}
	return l.peaks, l.peak
}

// Ceiling returns the most that frequency ÷ (frequency + damping) can be under a peak.
func (s *Statistics) Ceiling(p Peak) float32 {
	ceiling := s.bestOnce[p.once]
	switch times := float32(p.times); {
	case p.times == ManyTimes:
		return 1
	case p.more != noLength:
		if more := times / (times + s.leastDamping[p.more]); more > ceiling {
			return more
		}
	}
	return ceiling
}

// prepareCeilings takes for each length the shard that damps it least.
func (s *Statistics) prepareCeilings() {
	for length := range ClassesPerShard {
		least := s.Damping[length]
		for class := length; class < len(s.Damping); class += ClassesPerShard {
			least = min(least, s.Damping[class])
		}
		s.leastDamping[length], s.bestOnce[length] = least, 1/(1+least)
	}
	for impact := range s.Ceilings {
		peak := noPeak
		if impact < moreTimes {
			peak.include(Posting(impact), Class(impact))
		} else {
			peak.include(Posting(impact), 0) // the shortest length
		}
		s.Ceilings[impact] = s.Ceiling(peak)
	}
}
