package reloop

// shorter pairs a sequence of opcodes that have no operands with one that does the same.
var shorter = [...][2]string{
	{"\xad\x50", "\x45"},                       // i64.extend_i32_u i64.eqz → i32.eqz
	{"\xad\xa7", ""},                           // i64.extend_i32_u i32.wrap_i64
	{"\x50\x45\x45", "\x50"},                   // i64.eqz, negated twice
	{"\x51\x45", "\x52"}, {"\x52\x45", "\x51"}, // a comparison of integers, then i32.eqz → its opposite
	{"\x53\x45", "\x59"}, {"\x54\x45", "\x5a"}, {"\x55\x45", "\x57"}, {"\x56\x45", "\x58"},
	{"\x57\x45", "\x55"}, {"\x58\x45", "\x56"}, {"\x59\x45", "\x53"}, {"\x5a\x45", "\x54"},
}

// tidy makes the simplifications that Go's compiler leaves to the host. A host's first, quick compiler makes none.
func tidy(body []byte) []byte {
	code, ok := decode(body)
	if !ok {
		return body
	}
	t := tidier{out: append(make([]byte, 0, len(body)), body[:code[0].start]...)}
	for _, in := range code {
		t.add(in, body[in.start:in.end])
	}
	return t.out
}

type tidier struct {
	out  []byte
	code []instruction // of out
}

func (t *tidier) add(in instruction, text []byte) {
	in.start, t.out = len(t.out), append(t.out, text...)
	in.end = len(t.out)
	t.code = append(t.code, in)
	if len(t.code) < 3 {
		return
	}
	switch last := t.code[len(t.code)-2]; {
	case in.op == opLocalSet && last.is(opLocalGet, in.operand):
		t.drop(2)
	case in.op == opLocalGet && last.is(opLocalSet, in.operand):
		t.drop(1)
		t.out[last.start], t.code[len(t.code)-1].op = opLocalTee, opLocalTee
	case in.op == opWrap && last.op == opI64Const && last.end-last.start <= 5: // at most 28 bits
		t.drop(1)
		t.out[last.start], t.code[len(t.code)-1].op = opI32Const, opI32Const
	case in.op == opI32Eqz || in.op == 0x50 || in.op == opWrap:
		t.shorten()
	}
}

func (t *tidier) shorten() {
	for _, pair := range shorter {
		if n := len(pair[0]); matches(t.code[len(t.code)-n:], pair[0]) {
			t.drop(n)
			for _, op := range []byte(pair[1]) {
				t.add(instruction{op: op}, []byte{op})
			}
			return
		}
	}
}

// drop takes back the last n instructions.
func (t *tidier) drop(n int) {
	t.out, t.code = t.out[:t.code[len(t.code)-n].start], t.code[:len(t.code)-n]
}
