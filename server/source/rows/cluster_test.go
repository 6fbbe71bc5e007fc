//go:build sources && unix

package rows

import (
	"database/sql"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/cuspsearch/cusp/server/outbound"
)

// The cluster that TestMain starts.
var (
	clusterURL string
	database   *sql.DB
	connector  = PostgreSQL(outbound.Dialer{})
)

func TestMain(m *testing.M) {
	folder := must(os.MkdirTemp("", "cusp-postgres"))
	defer func() { _ = os.RemoveAll(folder) }()
	data, password := filepath.Join(folder, "data"), filepath.Join(folder, "password")
	if err := os.WriteFile(password, []byte("p@ss;word"), 0o644); err != nil {
		log.Panic(err)
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()

	runTool(folder, "initdb", "-D", data, "-U", "ann", "--pwfile", password, "--auth=scram-sha-256", "--no-sync", "--no-locale", "-E", "UTF8")
	// The odd date style and time zone show that positions do not depend on the server's.
	options := fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -F -c DateStyle=SQL,DMY -c TimeZone=Asia/Kolkata", port)
	runTool(folder, "pg_ctl", "start", "-w", "-D", data, "-l", filepath.Join(folder, "log"), "-o", options)
	defer runTool(folder, "pg_ctl", "stop", "-D", data, "-m", "immediate")
	clusterURL = fmt.Sprintf("postgres://ann:p%%40ss%%3Bword@127.0.0.1:%d/postgres", port)
	database = sql.OpenDB(must(connector.dialect.connect(clusterURL, defaultTimeout)))
	defer database.Close()
	m.Run()
}

// runTool runs one of PostgreSQL's programs, which Debian keeps off the PATH and which refuse to run as root.
func runTool(folder, name string, args ...string) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(debian) > 0 {
		name = debian[len(debian)-1]
	}
	tool := exec.Command(name, args...)
	tool.Dir = folder
	if os.Getuid() == 0 {
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		if err := os.Chown(folder, uid, gid); err != nil {
			log.Panic(err)
		}
		tool.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	}
	if output, err := tool.CombinedOutput(); err != nil {
		log.Panicf("%s: %v\n%s\nThese tests need PostgreSQL's server (Debian: apt-get install postgresql).", name, err, output)
	}
}

func execute(t *testing.T, statements string) {
	t.Helper()
	if _, err := database.ExecContext(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}
