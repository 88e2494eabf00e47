//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const fullToken, readToken, pushToken, secret = "token-full", "token-read", "token-push", "hunter2-secret"

// served is a folder under `accrue serve`.
type served struct {
	folder
	process *exec.Cmd
	url     string
}

func (f folder) serve(env ...string) *served {
	f.Helper()
	s := &served{folder: f, process: f.command("serve", "--listen", "127.0.0.1:0")}
	s.process.Env = append(os.Environ(), "ACCRUE_TOKEN="+fullToken, "ACCRUE_READ_TOKEN="+readToken, "ACCRUE_PUSH_TOKEN="+pushToken, "SECRET="+secret)
	s.process.Env = append(s.process.Env, env...)
	log, err := os.Create(filepath.Join(f.dir, "log"))
	f.must(err)
	defer log.Close()
	s.process.Stderr = log
	stdout, err := s.process.StdoutPipe()
	f.must(err)
	f.must(s.process.Start())
	f.Cleanup(s.kill)
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		f.Fatal(f.read("log"))
	}
	s.url = strings.TrimSpace(strings.TrimPrefix(greeting, "Accrue is at "))
	return s
}

func (f folder) read(name string) string {
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	f.must(err)
	return string(text)
}

func (s *served) kill() {
	_ = s.process.Process.Kill() // it may have ended
	_ = s.process.Wait()
}

func (s *served) stop() {
	s.Helper()
	s.must(s.process.Process.Signal(syscall.SIGTERM))
	s.must(s.process.Wait())
}

// try makes a call such as "GET /status". A body that is no string goes as JSON. The status is 0 if there is no answer.
func (s *served) try(call string, body any, headers ...string) (status int, reply string) {
	text, ok := body.(string)
	if !ok {
		data, _ := json.Marshal(body)
		text = string(data)
	}
	method, path, _ := strings.Cut(call, " ")
	if path != "/metrics" {
		path = "/api/v1" + path
	}
	request, _ := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(text))
	headers = append([]string{"Authorization", "Bearer " + fullToken, "Content-Type", "application/json"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

// gives checks a call's status, that its reply holds a text, and that it holds no secret.
func (s *served) gives(status int, want, call string, body any, headers ...string) string {
	s.Helper()
	got, reply := s.try(call, body, headers...)
	if got != status || !strings.Contains(reply, want) || strings.Contains(reply, secret) {
		s.Errorf("%s gave %d %s\nwant %d with %s", call, got, reply, status, want)
	}
	return reply
}

type object = map[string]any

func (s *served) csv(query string) string {
	_, reply := s.try("POST /query", object{"sql": query, "format": "csv"})
	_, rows, _ := strings.Cut(strings.TrimSpace(reply), "\n")
	return rows
}

func (s *served) eventually(want string, get func() string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(get(), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("got %q, want %q\n%s", get(), want, s.read("log"))
		}
	}
}

func (s *served) awaitRows(query, want string) {
	s.Helper()
	s.eventually("<"+want+">", func() string { return "<" + s.csv(query) + ">" })
}

func (s *served) file(path string) (file struct{ Text, Revision string }) {
	s.Helper()
	s.must(json.Unmarshal([]byte(s.gives(http.StatusOK, "", "GET /file?path="+path, "")), &file))
	return file
}
