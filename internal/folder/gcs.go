package folder

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/accrue-data/accrue/internal/rest"
)

// gcs speaks Cloud Storage's JSON API.
type gcs struct {
	client           rest.Client
	objects, uploads string // URLs
	prefix           string
}

func openGCS(ctx context.Context, bucket, prefix string) (_ Remote, err error) {
	// As in Google's own clients, an emulator gets no credentials.
	client, endpoint := rest.Plain(), os.Getenv("STORAGE_EMULATOR_HOST")
	if endpoint == "" {
		endpoint = "https://storage.googleapis.com"
		client, err = rest.Google(ctx)
	} else if !IsRemote(endpoint) {
		endpoint = "http://" + endpoint
	}
	objects := "/storage/v1/b/" + url.PathEscape(bucket) + "/o"
	return &gcs{client, endpoint + objects, endpoint + "/upload" + objects, prefix}, err
}

func (g *gcs) object(name string) string { return g.objects + "/" + url.PathEscape(g.prefix+name) }

func (g *gcs) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	return g.client.Send(ctx, http.MethodGet, g.object(name)+"?alt=media", nil)
}

func (g *gcs) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	query := url.Values{"uploadType": {"media"}, "name": {g.prefix + name}}
	reply, err := g.client.Send(ctx, http.MethodPost, g.uploads+"?"+query.Encode(), content)
	if err != nil {
		return err
	}
	return reply.Close()
}

func (g *gcs) Remove(ctx context.Context, name string) error {
	if err := g.client.Call(ctx, http.MethodDelete, g.object(name), nil); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (g *gcs) List(ctx context.Context) (files []File, err error) {
	for query := (url.Values{"prefix": {g.prefix}}); ; {
		var page struct {
			NextPageToken string
			Items         []struct {
				Name       string
				Size       int64 `json:",string"`
				Generation string
			}
		}
		if err := g.client.Call(ctx, http.MethodGet, g.objects+"?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			files = append(files, File{strings.TrimPrefix(item.Name, g.prefix), item.Size, versionOf(item.Generation)})
		}
		if page.NextPageToken == "" {
			return files, nil
		}
		query.Set("pageToken", page.NextPageToken)
	}
}
