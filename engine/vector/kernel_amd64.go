//go:build goexperiment.simd

package vector

import (
	"simd/archsimd"
	"unsafe"
)

func floats8(row unsafe.Pointer, offset int) archsimd.Float32x8 {
	return archsimd.LoadFloat32x8Array((*[8]float32)(unsafe.Add(row, offset)))
}

func bytes32(row unsafe.Pointer, offset int) archsimd.Int8x32 {
	return archsimd.LoadInt8x32Array((*[32]int8)(unsafe.Add(row, offset)))
}

func fold(x archsimd.Float32x8) archsimd.Float32x4 { return x.GetLo().Add(x.GetHi()) }

func foldInts(x archsimd.Int32x8) archsimd.Int32x4 { return x.GetLo().Add(x.GetHi()) }

func dots(q, a, b, c, d unsafe.Pointer, size int) (ra, rb, rc, rd float32) {
	if !archsimd.X86.AVX2() {
		return each(plainDot, q, a, b, c, d, size)
	}
	var sa, sb, sc, sd archsimd.Float32x8
	for i := 0; i < size; i += blockBytes {
		x := floats8(q, i)
		sa = sa.Add(x.Mul(floats8(a, i)))
		sb = sb.Add(x.Mul(floats8(b, i)))
		sc = sc.Add(x.Mul(floats8(c, i)))
		sd = sd.Add(x.Mul(floats8(d, i)))
	}
	var sums [4]float32
	fold(sa).ConcatAddPairs(fold(sb)).ConcatAddPairs(fold(sc).ConcatAddPairs(fold(sd))).StoreArray(&sums)
	archsimd.ClearAVXUpperBits() // or the caller's scalar arithmetic stalls
	return sums[0], sums[1], sums[2], sums[3]
}

func squaredDistances(q, a, b, c, d unsafe.Pointer, size int) (ra, rb, rc, rd float32) {
	if !archsimd.X86.AVX2() {
		return each(plainSquaredDistance, q, a, b, c, d, size)
	}
	var sa, sb, sc, sd archsimd.Float32x8
	for i := 0; i < size; i += blockBytes {
		x := floats8(q, i)
		ga, gb, gc, gd := x.Sub(floats8(a, i)), x.Sub(floats8(b, i)), x.Sub(floats8(c, i)), x.Sub(floats8(d, i))
		sa, sb, sc, sd = sa.Add(ga.Mul(ga)), sb.Add(gb.Mul(gb)), sc.Add(gc.Mul(gc)), sd.Add(gd.Mul(gd))
	}
	var sums [4]float32
	fold(sa).ConcatAddPairs(fold(sb)).ConcatAddPairs(fold(sc).ConcatAddPairs(fold(sd))).StoreArray(&sums)
	archsimd.ClearAVXUpperBits()
	return sums[0], sums[1], sums[2], sums[3]
}

func byteDots(q, a, b, c, d unsafe.Pointer, size int) (ra, rb, rc, rd int32) {
	if !archsimd.X86.AVX2() {
		return each(plainByteDot, q, a, b, c, d, size)
	}
	var sa, sb, sc, sd archsimd.Int32x8
	ones := archsimd.BroadcastInt16x16(1)
	for i := 0; i < size; i += blockBytes {
		// The instruction wants one side unsigned, so the signs of q move to the other.
		x := bytes32(q, i)
		sizes := x.Abs().ToBits()
		sa = sa.Add(sizes.DotProductPairsSaturated(bytes32(a, i).MulSign(x)).DotProductPairs(ones))
		sb = sb.Add(sizes.DotProductPairsSaturated(bytes32(b, i).MulSign(x)).DotProductPairs(ones))
		sc = sc.Add(sizes.DotProductPairsSaturated(bytes32(c, i).MulSign(x)).DotProductPairs(ones))
		sd = sd.Add(sizes.DotProductPairsSaturated(bytes32(d, i).MulSign(x)).DotProductPairs(ones))
	}
	var sums [4]int32
	foldInts(sa).ConcatAddPairs(foldInts(sb)).ConcatAddPairs(foldInts(sc).ConcatAddPairs(foldInts(sd))).StoreArray(&sums)
	archsimd.ClearAVXUpperBits()
	return sums[0], sums[1], sums[2], sums[3]
}
