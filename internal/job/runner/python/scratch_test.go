package python
import ("testing";"os";"os/exec";"time";"fmt";"syscall";"strings";"sickbay/internal/job/checkout";"sickbay/internal/job/runner")
func cpu(who int) time.Duration { var r syscall.Rusage; syscall.Getrusage(who,&r); return time.Duration(r.Utime.Nano()+r.Stime.Nano()) }
func sig(r runner.TrialResult) string { s:=fmt.Sprint(len(r.Errors)); for _,x:=range r.Results { s+=x.ID()+fmt.Sprint(x.Outcome) }; return s }
func TestScratch(t *testing.T) {
 for _, name := range strings.Fields(os.Getenv("NAMES")) {
  dir:=t.TempDir()+"/p"
  reset:=func(){ exec.Command("sh","-c",`rm -rf "$1"; cp -a "$0" "$1"`,"/tmp/real16/src/"+name,dir).Run() }
  var sigs []string
  for _, fresh := range []bool{false,true} {
  reset()
  p := newProject(t,nil,"/tmp/real16/venvs/"+name+"/bin/pytest")
  p.spec.Repo=checkout.Repo{Dir:dir,Root:dir}; p.spec.Origin="/tmp/real16/src/"+name
  p.spec.Fresh=fresh
  r,o:=p.try(t.Context()); if len(r.Results)==0 {t.Fatal(o)}
  s:=sig(r)
  last:=r.Results[len(r.Results)-1]; n:=last.Scope+"::"+strings.Join(last.Path,"::")
  var walls []time.Duration
  for range 4 { reset(); w:=time.Now(); r,_=p.try(t.Context(),n); s+=sig(r); walls=append(walls,time.Since(w).Round(time.Millisecond)) }
  out,_:=exec.Command("sh","-c","for p in /proc/[0-9]*; do grep -qs "+p.spec.Lasting+" $p/environ && echo -n x; done").Output()
  p.runner.Close()
  sigs=append(sigs,s)
  fmt.Println(name,"fresh",fresh,"levels",string(out),len(r.Results),walls)
  }
  fmt.Println("same:",sigs[0]==sigs[1])
 }
}
