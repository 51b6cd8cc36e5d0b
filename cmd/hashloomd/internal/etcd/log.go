package etcd

import (
	"log/slog"

	"go.uber.org/zap/zapcore"
)

// firstStartError is what a new etcd logs when it checks its files before its first
// commit. It checks again by itself.
const firstStartError = "failed to update storage version"

// A logBridge puts the embedded etcd's messages into the daemon's log.
type logBridge struct {
	zapcore.LevelEnabler
	log *slog.Logger
}

func (b logBridge) With(fields []zapcore.Field) zapcore.Core {
	values := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(values)
		b.log = b.log.With(field.Key, values.Fields[field.Key])
	}
	return b
}

func (b logBridge) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if b.Enabled(entry.Level) && entry.Message != firstStartError {
		return checked.AddCore(entry, b)
	}
	return checked
}

func (b logBridge) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	b.With(fields).(logBridge).log.Error("etcd: " + entry.Message)
	return nil
}

func (logBridge) Sync() error { return nil }
