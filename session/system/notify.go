package system

import (
	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	send := kernel.Declare("text, text -> void")
	send.Volatility, send.Effects, send.CalledOnNull = function.Volatile, function.AnyEffects, true
	send.Kernel = function.ByRow(func(c *function.Call, args []types.Value) (types.Value, error) {
		env := envOf(c)
		message := notify.Message{Sender: env.PID(), Channel: string(args[0].Bytes), Payload: string(args[1].Bytes)}
		return types.Value{}, env.Notifications().Notify(message)
	})
	define("pg_notify", "Is NOTIFY, with a channel and a payload.", send)
	define("pg_listening_channels", "The channels on which the session listens.",
		kernel.F1("-> text", func(r *kernel.Row) kernel.Set {
			var names []types.Value
			for _, channel := range envOf(r.Call).Notifications().Channels() {
				names = append(names, types.TextValue(channel))
			}
			return kernel.SetOf(names)
		}, kernel.Stable))
	define("pg_notification_queue_usage", "The fraction of the memory for notifications that is taken.",
		fact("float8", func(env Env) float64 { return env.Notifications().Usage() }))
}
