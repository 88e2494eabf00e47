package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"

	"github.com/accrue-data/accrue/internal/rest"
)

// hdfs speaks WebHDFS, to the NameNode's HTTP port.
type hdfs struct {
	client       rest.Client
	host, prefix string
}

func openHDFS(host, prefix string) Remote { return &hdfs{rest.Plain(), host, "/" + prefix} }

func (h *hdfs) url(op, name string, query url.Values) string {
	query.Set("op", op)
	if user := os.Getenv("HADOOP_USER_NAME"); user != "" {
		query.Set("user.name", user)
	}
	return (&url.URL{Scheme: "http", Host: h.host, Path: "/webhdfs/v1" + h.prefix + name, RawQuery: query.Encode()}).String()
}

func (h *hdfs) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	return h.client.Send(ctx, http.MethodGet, h.url("OPEN", name, url.Values{}), nil)
}

func (h *hdfs) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	var dataNode struct{ Location string }
	create := h.url("CREATE", draftOf(name), url.Values{"overwrite": {"true"}, "noredirect": {"true"}})
	if err := h.client.Call(ctx, http.MethodPut, create, &dataNode); err != nil {
		return err
	}
	reply, err := h.client.Send(ctx, http.MethodPut, dataNode.Location, content)
	if err != nil {
		return err
	}
	if err := reply.Close(); err != nil {
		return err
	}
	rename := h.url("RENAME", draftOf(name), url.Values{"destination": {h.prefix + name}, "renameoptions": {"OVERWRITE"}})
	return h.client.Call(ctx, http.MethodPut, rename, nil)
}

func (h *hdfs) Remove(ctx context.Context, name string) error {
	err := h.client.Call(ctx, http.MethodDelete, h.url("DELETE", name, url.Values{}), nil)
	if parent := path.Dir(name); err == nil && parent != "." {
		_ = h.client.Call(ctx, http.MethodDelete, h.url("DELETE", parent, url.Values{"recursive": {"false"}}), nil) // refused if it has other files
	}
	return err
}

func (h *hdfs) List(ctx context.Context) ([]File, error) { return h.list(ctx, "") }

func (h *hdfs) list(ctx context.Context, dir string) (files []File, err error) {
	var reply struct {
		FileStatuses struct {
			FileStatus []struct {
				PathSuffix, Type         string
				Length, ModificationTime int64
			}
		}
	}
	if err := h.client.Call(ctx, http.MethodGet, h.url("LISTSTATUS", dir, url.Values{}), &reply); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, entry := range reply.FileStatuses.FileStatus {
		name := path.Join(dir, entry.PathSuffix)
		if entry.Type != "DIRECTORY" {
			files = append(files, File{name, entry.Length, versionOf(fmt.Sprint(entry.ModificationTime))})
			continue
		}
		inside, err := h.list(ctx, name)
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	return files, nil
}
