package abi

import (
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/headroom"
	"github.com/cuspsearch/cusp/engine/rest"
)

// FromRequest returns the frame of a request. Its Text is lines that each end in a line feed:
// the method, the path, and then the name and the value of each header.
func FromRequest(id uint32, req rest.Request) Frame {
	text := appendHeader(appendLine(appendLine(make([]byte, 0, 256), req.Method), req.Path), req.Header)
	return Frame{Kind: Request, ID: id, Text: string(text), Body: req.Body, Arrays: req.Arrays}
}

// Request is the reverse of FromRequest.
func (f *Frame) Request() rest.Request {
	method, text, _ := strings.Cut(f.Text, "\n")
	path, text, _ := strings.Cut(text, "\n")
	return rest.Request{Method: method, Path: path, Header: parseHeader(text), Body: f.Body, Arrays: f.Arrays}
}

// FromResponse returns the frame of a response. Number is the status, and Text has the headers as a request's does.
func FromResponse(id uint32, response rest.Response) Frame {
	text := appendHeader(make([]byte, 0, 256), response.Header)
	return Frame{Kind: Response, ID: id, Number: uint32(response.Status), Text: string(text), Body: response.Body}
}

// AppendResponse appends the bytes of FromResponse's frame, and allocates nothing else.
func AppendResponse(dst []byte, id uint32, response rest.Response) []byte {
	start := len(dst)
	dst = appendHeader(append(dst, make([]byte, HeaderSize)...), response.Header)
	f := Frame{Kind: Response, ID: id, Number: uint32(response.Status), Body: response.Body}
	f.putHeader(dst[start:], len(dst)-start-HeaderSize)
	return append(dst, f.Body...)
}

// Response is the reverse of FromResponse.
func (f *Frame) Response() rest.Response {
	return rest.Response{Status: int(f.Number), Header: parseHeader(f.Text), Body: f.Body}
}

// FromProgress returns the frame of a report. It spells the JSON itself, which spares a page's first write compiling the encoder.
func FromProgress(id uint32, p rest.Progress) Frame {
	body := rest.AppendString(append(make([]byte, 0, 64), `{"stage":`...), p.Stage)
	body = strconv.AppendInt(append(body, `,"done":`...), int64(p.Done), 10)
	body = strconv.AppendInt(append(body, `,"total":`...), int64(p.Total), 10)
	return Frame{Kind: Progress, ID: id, Body: append(body, '}')}
}

// OutOfMemory is the answer to a request that the memory quota has no room for.
func OutOfMemory() rest.Response { return rest.Failure(NoMemory()) }

// NoMemory is the error in that answer.
func NoMemory() error {
	return headroom.Refusal("The WebAssembly engine", "use the native engine of cusp serve")
}

// appendLine turns a line feed into a space, as HTTP does, so that no value can pass for another line.
func appendLine(dst []byte, line string) []byte {
	dst = append(append(dst, line...), '\n')
	for i := range len(line) {
		if line[i] == '\n' {
			dst[len(dst)-1-len(line)+i] = ' '
		}
	}
	return dst
}

func appendHeader(dst []byte, header rest.Header) []byte {
	// Nearly every response has just these two, whose names and spellings are known to be lines.
	if cost, priced := header[rest.ComputeUnitsHeader]; priced && len(header) == 2 && header["content-type"] == rest.JSONType {
		return appendLine(append(dst, "content-type\n"+rest.JSONType+"\n"+rest.ComputeUnitsHeader+"\n"...), cost)
	}
	for name, value := range header {
		dst = appendLine(appendLine(dst, name), value)
	}
	return dst
}

func parseHeader(text string) rest.Header {
	header := rest.Header{}
	for text != "" {
		var name string
		name, text, _ = strings.Cut(text, "\n")
		header[name], text, _ = strings.Cut(text, "\n")
	}
	return header
}
