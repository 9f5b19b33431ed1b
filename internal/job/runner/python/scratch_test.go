package python
import ("testing";"os";"time";"fmt";"syscall";"strings";"sickbay/internal/job/checkout")
func cpu(who int) time.Duration { var r syscall.Rusage; syscall.Getrusage(who,&r); return time.Duration(r.Utime.Nano()+r.Stime.Nano()) }
func TestScratch(t *testing.T) {
 for _, n := range []int{3} {
 for _, fresh := range []bool{false} { for _, names := range [][]string{strings.Fields(os.Getenv("ONLY")), nil} {
  if fresh && n>1 { n=5 }
  p := newProject(t,nil,strings.Fields(os.Getenv("CMD"))...)
  p.spec.Repo=checkout.Repo{Dir:os.Getenv("DIR"),Root:os.Getenv("DIR")}
  p.spec.Fresh=fresh
  c,s,w:=cpu(-1),cpu(0),time.Now()
  for range n { r,o:=p.try(t.Context(),names...); if len(r.Results)==0 {t.Fatal(o)} }
  p.runner.Close()
  fmt.Println(n,"fresh",fresh,names,"children",cpu(-1)-c,"go",cpu(0)-s,"wall",time.Since(w))
 }}}
}
