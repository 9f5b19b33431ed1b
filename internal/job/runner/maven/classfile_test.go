package maven

import "testing"

func FuzzParseClass(f *testing.F) {
	f.Add([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x3d\x00\x03\x01\x00\x01A\x07\x00\x01" +
		"\x00\x20\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if parseClass(data[:min(len(data), 12)]) != nil {
			t.Error("so little cannot be a class")
		}
		parseClass(data)
	})
}
