// Package rest calls services that speak JSON over HTTP, and tries again where they ask for that.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Client makes calls that are safe to repeat.
type Client struct{ HTTP *http.Client }

// Plain is a client with no credentials. It gives up on a server that has gone silent.
func Plain() Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = 2 * time.Minute
	return Client{&http.Client{Transport: retrying{transport}}}
}

// Google is a client with Google's Application Default Credentials.
func Google(ctx context.Context) (Client, error) {
	client, err := google.DefaultClient(context.WithValue(ctx, oauth2.HTTPClient, Plain().HTTP), "https://www.googleapis.com/auth/cloud-platform")
	return Client{client}, err
}

// Error is a refusal. One with the status 404 is fs.ErrNotExist.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s (HTTP %d)", e.Message, e.Status) }

// Is serves errors.Is.
func (e *Error) Is(target error) bool {
	return target == fs.ErrNotExist && e.Status == http.StatusNotFound
}

// Send makes a call, whose body is a file or nil. The caller closes the reply.
func (c Client) Send(ctx context.Context, method, url string, body io.ReadSeeker) (io.ReadCloser, error) {
	request, err := newRequest(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, refusal(response)
	}
	return response.Body, nil
}

// Call makes a call with no body, and decodes the reply into out, which may be nil.
func (c Client) Call(ctx context.Context, method, url string, out any) error {
	reply, err := c.Send(ctx, method, url, nil)
	if err != nil {
		return err
	}
	defer reply.Close()
	if out == nil {
		return nil
	}
	return json.NewDecoder(reply).Decode(out)
}

func newRequest(ctx context.Context, method, url string, body io.ReadSeeker) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, http.NoBody)
	if err != nil || body == nil {
		return request, err
	}
	if request.ContentLength, err = body.Seek(0, io.SeekEnd); err != nil || request.ContentLength == 0 {
		return request, err
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	request.GetBody = func() (io.ReadCloser, error) {
		_, err := body.Seek(0, io.SeekStart)
		return io.NopCloser(body), err
	}
	request.Body, err = request.GetBody()
	return request, err
}

func refusal(response *http.Response) error {
	defer response.Body.Close()
	var reply struct{ Error, RemoteException struct{ Message string } } // Google's form, and Hadoop's
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply)
	return &Error{response.StatusCode, cmp.Or(reply.Error.Message, reply.RemoteException.Message, http.StatusText(response.StatusCode))}
}
