//go:build goexperiment.simd && (arm64 || wasm)

package vector

import (
	"simd/archsimd"
	"unsafe"
)

func floats4(row unsafe.Pointer, offset int) archsimd.Float32x4 {
	return archsimd.LoadFloat32x4Array((*[4]float32)(unsafe.Add(row, offset)))
}

func across(x archsimd.Float32x4) float32 {
	return (x.GetElem(0) + x.GetElem(1)) + (x.GetElem(2) + x.GetElem(3))
}

func dots(q, a, b, c, d unsafe.Pointer, size int) (ra, rb, rc, rd float32) {
	var a0, a1, b0, b1, c0, c1, d0, d1 archsimd.Float32x4
	for i := 0; i < size; i += blockBytes {
		x0, x1 := floats4(q, i), floats4(q, i+16)
		a0, a1 = a0.Add(x0.Mul(floats4(a, i))), a1.Add(x1.Mul(floats4(a, i+16)))
		b0, b1 = b0.Add(x0.Mul(floats4(b, i))), b1.Add(x1.Mul(floats4(b, i+16)))
		c0, c1 = c0.Add(x0.Mul(floats4(c, i))), c1.Add(x1.Mul(floats4(c, i+16)))
		d0, d1 = d0.Add(x0.Mul(floats4(d, i))), d1.Add(x1.Mul(floats4(d, i+16)))
	}
	return across(a0.Add(a1)), across(b0.Add(b1)), across(c0.Add(c1)), across(d0.Add(d1))
}

func squared(x archsimd.Float32x4) archsimd.Float32x4 { return x.Mul(x) }

func squaredDistances(q, a, b, c, d unsafe.Pointer, size int) (ra, rb, rc, rd float32) {
	var a0, a1, b0, b1, c0, c1, d0, d1 archsimd.Float32x4
	for i := 0; i < size; i += blockBytes {
		x0, x1 := floats4(q, i), floats4(q, i+16)
		a0, a1 = a0.Add(squared(x0.Sub(floats4(a, i)))), a1.Add(squared(x1.Sub(floats4(a, i+16))))
		b0, b1 = b0.Add(squared(x0.Sub(floats4(b, i)))), b1.Add(squared(x1.Sub(floats4(b, i+16))))
		c0, c1 = c0.Add(squared(x0.Sub(floats4(c, i)))), c1.Add(squared(x1.Sub(floats4(c, i+16))))
		d0, d1 = d0.Add(squared(x0.Sub(floats4(d, i)))), d1.Add(squared(x1.Sub(floats4(d, i+16))))
	}
	return across(a0.Add(a1)), across(b0.Add(b1)), across(c0.Add(c1)), across(d0.Add(d1))
}

// splitBytes widens 16 signed bytes into those at even places and those at odd ones.
func splitBytes(row unsafe.Pointer, offset int) (even, odd archsimd.Int16x8) {
	x := archsimd.LoadInt16x8Array((*[8]int16)(unsafe.Add(row, offset)))
	return x.ShiftAllLeft(8).ShiftAllRight(8), x.ShiftAllRight(8)
}

// addPairs adds neighboring lanes, widening them.
func addPairs(x archsimd.Int16x8) archsimd.Int32x4 {
	pairs := x.ToBits().ReshapeToUint32s().BitsToInt32()
	return pairs.ShiftAllLeft(16).ShiftAllRight(16).Add(pairs.ShiftAllRight(16))
}

func acrossInts(x archsimd.Int32x4) int32 {
	return x.GetElem(0) + x.GetElem(1) + x.GetElem(2) + x.GetElem(3)
}

// wholeSum puts together sums that were kept in 16 bits twice over: wrapped around, and without the low
// byte of each term. The low bytes of 256 terms add up to less than 1<<16, so the first gives them exactly.
func wholeSum(wrapped, coarse archsimd.Int16x8) int32 {
	low := wrapped.Sub(coarse.ShiftAllLeft(8)).ToBits()
	pairs := low.ReshapeToUint32s()
	lows := pairs.ShiftAllLeft(16).ShiftAllRight(16).Add(pairs.ShiftAllRight(16)).BitsToInt32()
	return acrossInts(addPairs(coarse).ShiftAllLeft(8).Add(lows))
}

// byteDots stays in 16-bit lanes, as archsimd has no dot product of pairs for these hosts.
func byteDots(q, a, b, c, d unsafe.Pointer, size int) (ra, rb, rc, rd int32) {
	if size > 256*16 {
		return each(plainByteDot, q, a, b, c, d, size)
	}
	var wa, wb, wc, wd, ca, cb, cc, cd archsimd.Int16x8
	for i := 0; i < size; i += 16 {
		x0, x1 := splitBytes(q, i)
		var y0, y1, terms archsimd.Int16x8
		y0, y1 = splitBytes(a, i)
		terms = x0.Mul(y0).Add(x1.Mul(y1))
		wa, ca = wa.Add(terms), ca.Add(terms.ShiftAllRight(8))
		y0, y1 = splitBytes(b, i)
		terms = x0.Mul(y0).Add(x1.Mul(y1))
		wb, cb = wb.Add(terms), cb.Add(terms.ShiftAllRight(8))
		y0, y1 = splitBytes(c, i)
		terms = x0.Mul(y0).Add(x1.Mul(y1))
		wc, cc = wc.Add(terms), cc.Add(terms.ShiftAllRight(8))
		y0, y1 = splitBytes(d, i)
		terms = x0.Mul(y0).Add(x1.Mul(y1))
		wd, cd = wd.Add(terms), cd.Add(terms.ShiftAllRight(8))
	}
	return wholeSum(wa, ca), wholeSum(wb, cb), wholeSum(wc, cc), wholeSum(wd, cd)
}
