package catalog

import (
	"reflect"

	"github.com/gpgo/gpgo/sql/types"
)

// Clone returns a copy of o to edit, which shares only type definitions with it.
func Clone[T Object](o T) T {
	clone := o
	unshare(reflect.ValueOf(&clone).Elem())
	return clone
}

// unshare replaces whatever v refers to by a copy.
func unshare(v reflect.Value) {
	if !v.CanSet() || v.IsZero() || v.Type() == reflect.TypeFor[*types.Def]() {
		return
	}
	copyOf := func(src reflect.Value) reflect.Value {
		dst := reflect.New(src.Type()).Elem()
		dst.Set(src)
		unshare(dst)
		return dst
	}
	switch v.Kind() {
	case reflect.Interface:
		v.Set(copyOf(v.Elem()))
	case reflect.Pointer:
		v.Set(copyOf(v.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case reflect.Map:
		own := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			own.SetMapIndex(key, copyOf(value))
		}
		v.Set(own)
	case reflect.Struct:
		for i := range v.NumField() {
			unshare(v.Field(i))
		}
	default:
	}
}
