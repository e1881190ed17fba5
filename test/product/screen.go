package product

import "otomo/internal/testenv"

// GreyGrim puts a grim on the path that draws any area in grey, and notes the last in ~/asked.
func GreyGrim(bin *testenv.Bin) {
	bin.Link("head", "tr")
	bin.Script("grim", `echo "$4" >"$HOME/asked"; size=${4#* }
printf 'P6\n%d %d\n255\n' "${size%x*}" "${size#*x}"; head -c $((${size%x*} * ${size#*x} * 3)) /dev/zero | tr '\0' x`)
}
