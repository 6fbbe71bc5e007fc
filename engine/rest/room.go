package rest

// Room is memory that one request after another can use. The zero value works.
type Room struct {
	call   Call
	header Header
	body   []byte
}

// keptBody is the largest body whose memory a Room keeps.
const keptBody = 64 << 10

// Buffer returns an empty slice to build the response's body in, and to pass to JSON.
func (c *Call) Buffer() []byte {
	if room := c.room; room != nil && room.body != nil {
		return room.body[:0]
	}
	return make([]byte, 0, 512)
}

// JSON returns a 200 whose body is already JSON, and is no one else's.
func (c *Call) JSON(body []byte) Response {
	room := c.room
	if room == nil {
		return JSON(200, body)
	}
	if cap(body) <= keptBody {
		room.body = body
	}
	// Most responses have just this header and their cost, which is always set anew.
	if _, priced := room.header[ComputeUnitsHeader]; !priced || len(room.header) != 2 {
		room.header = JSON(200, nil).Header
	}
	return Response{Status: 200, Header: room.header, Body: body}
}
