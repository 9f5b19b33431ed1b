package api

// Each type here that stands for one of package model has two conversions: RuleOf makes the API's Rule of a
// model.Rule, and Rule.Model goes back. This file applies them to lists and pointers.

// Each converts every item of a list. A nil list stays nil, since an edit tells "leave it" from "make it empty" by that.
func Each[From, To any](list []From, convert func(From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// IfAny converts what a pointer points to. A nil pointer stays nil.
func IfAny[From, To any](value *From, convert func(From) To) *To {
	if value == nil {
		return nil
	}
	return new(convert(*value))
}

// Models returns the values of package model that a list of the API's stands for.
func Models[T interface{ Model() M }, M any](list []T) []M {
	return Each(list, T.Model)
}
