package workcopy

import "testing"

func TestReadsOfWatchedFilesAreSeen(t *testing.T) {
	m := newMachine(t, "mkdir __pycache__; touch shop.py other.py __pycache__/shop.cpython-311.pyc")
	for script, want := range map[string]bool{"cat shop.py": true, "cat __pycache__/*": true, "ls -l; cat other.py": false} {
		stop := WatchForReads(m.root, []string{"shop.py", "deleted.py"})
		shell(t, m.root, m.env, script)
		if got := stop(); got != want {
			t.Errorf("after %q, a read was seen: %v", script, got)
		}
	}
}
