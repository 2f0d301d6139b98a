package store

import (
	"fmt"

	"zfeed/internal/feed"
)

// A column converts between one field of one record and a driver's value.
type column struct {
	name, sqlType string
	field         any
}

// columnList collects a record's columns, as a feed.Fields.
type columnList []column

func columnsOf(record feed.Record) columnList {
	columns := make(columnList, 0, 24)
	record.Fields(&columns)
	return columns
}

func (l *columnList) add(name, sqlType string, field any) {
	*l = append(*l, column{name, sqlType, field})
}

func (l *columnList) Text(name string, v *string)             { l.add(name, textColumn, v) }
func (l *columnList) Int(name string, v *int)                 { l.add(name, intColumn, v) }
func (l *columnList) Bool(name string, v *bool)               { l.add(name, boolColumn, v) }
func (l *columnList) Float(name string, v *float64)           { l.add(name, floatColumn, v) }
func (l *columnList) Time(name string, v *feed.Time)          { l.add(name, intColumn, v) }
func (l *columnList) Ref(name string, v *feed.Ref)            { l.add(name, textColumn, v) }
func (l *columnList) Lines(name string, v *[]string)          { l.add(name, textColumn, v) }
func (l *columnList) Bytes(name string, v *[]byte)            { l.add(name, bytesColumn, v) }
func (l *columnList) OptionalText(name string, v **string)    { l.add(name, textColumn, v) }
func (l *columnList) OptionalInt(name string, v **int)        { l.add(name, intColumn, v) }
func (l *columnList) OptionalFloat(name string, v **float64)  { l.add(name, floatColumn, v) }
func (l *columnList) OptionalTime(name string, v **feed.Time) { l.add(name, intColumn, v) }

func (c *column) value() any {
	switch v := c.field.(type) {
	case *string:
		return *v
	case *int:
		return int64(*v)
	case *bool:
		return *v
	case *float64:
		return *v
	case *feed.Time:
		return int64(*v)
	case *feed.Ref:
		return v.String()
	case *[]string:
		return feed.JoinLines(*v)
	case *[]byte:
		return append([]byte{}, *v...)
	case **string:
		return optionalValue(*v)
	case **int:
		return optionalValue(*v)
	case **float64:
		return optionalValue(*v)
	default:
		return optionalValue(*v.(**feed.Time))
	}
}

func optionalValue[T any](v *T) any {
	if v == nil {
		return nil
	}
	return (&column{field: v}).value()
}

// Scan fills the field, as a sql.Scanner.
func (c *column) Scan(value any) error {
	text, isText := value.(string)
	number, isNumber := value.(int64)
	var ok bool
	switch v := c.field.(type) {
	case *string:
		*v, ok = text, isText
	case *int:
		*v, ok = int(number), isNumber
	case *bool:
		*v, ok = value == true || number != 0, true // SQLite has only integers
	case *float64:
		*v, ok = value.(float64)
	case *feed.Time:
		*v, ok = feed.Time(number), isNumber
	case *feed.Ref:
		*v, ok = feed.ParseRef(text), isText
	case *[]string:
		*v, ok = feed.SplitLines(text), isText
	case *[]byte:
		bytes, _ := value.([]byte)
		*v, ok = append([]byte{}, bytes...), true
	case **string:
		return scanOptional(c.name, v, value)
	case **int:
		return scanOptional(c.name, v, value)
	case **float64:
		return scanOptional(c.name, v, value)
	case **feed.Time:
		return scanOptional(c.name, v, value)
	}
	if !ok {
		return fmt.Errorf("column %s holds a %T", c.name, value)
	}
	return nil
}

func scanOptional[T any](name string, v **T, value any) error {
	if value == nil {
		return nil
	}
	*v = new(T)
	return (&column{name: name, field: *v}).Scan(value)
}
