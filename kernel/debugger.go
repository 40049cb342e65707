package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/go-dap"

	"asmbook/kernel/wire"
	"asmbook/kernel/workspace"
)

// thread names the machine, which is the only thread there is.
const thread = 1

// A debugger answers the Debug Adapter Protocol, with Jupyter's additions, on
// the control channel. The workspace does the stepping.
type debugger struct {
	server    *wire.Server
	workspace Workspace
	inUse     *sync.Mutex // the shell's lock on the workspace

	mu          sync.Mutex // a paused run cannot go on while this is held
	started     bool
	sequence    int
	latest      *wire.Message // the parent of events
	sources     map[string]string
	breakpoints map[string][]dap.SourceBreakpoint
	paused      *pausedRun
}

type debugRequest struct {
	Seq       int             `json:"seq"`
	Command   string          `json:"command"`
	Arguments json.RawMessage `json:"arguments"`
}

type debugResponse struct {
	dap.Response
	Body any `json:"body"`
}

type debugEvent struct {
	dap.Event
	Body any `json:"body"`
}

// debugInfo lets a page that has just loaded restore the debugger's state.
type debugInfo struct {
	Started        bool              `json:"isStarted"`
	HashMethod     string            `json:"hashMethod"`
	HashSeed       uint32            `json:"hashSeed"`
	Prefix         string            `json:"tmpFilePrefix"`
	Suffix         string            `json:"tmpFileSuffix"`
	Breakpoints    []cellBreakpoints `json:"breakpoints"`
	StoppedThreads []int             `json:"stoppedThreads"`
	RichRendering  bool              `json:"richRendering"`
	ExceptionPaths [0]string         `json:"exceptionPaths"`
	CopyToGlobals  bool              `json:"copyToGlobals"`
}

type cellBreakpoints struct {
	Path        string                 `json:"source"`
	Breakpoints []dap.SourceBreakpoint `json:"breakpoints"`
}

type dumpCellArguments struct {
	Code string `json:"code"`
}

type dumpCellBody struct {
	Path string `json:"sourcePath"`
}

func (d *debugger) answer(ctx context.Context, m *wire.Message, request debugRequest) debugResponse {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = m
	body, err := d.perform(ctx, request)
	response := dap.Response{ProtocolMessage: d.message("response"), RequestSeq: request.Seq, Command: request.Command, Success: err == nil}
	if err != nil {
		response.Message, body = err.Error(), wire.Empty{}
	}
	return debugResponse{response, body}
}

func (d *debugger) perform(ctx context.Context, request debugRequest) (any, error) {
	switch request.Command {
	case "debugInfo":
		return d.info(), nil
	case "initialize":
		return dap.Capabilities{SupportsConfigurationDoneRequest: true}, nil
	case "attach":
		return d.attach(), nil
	case "disconnect", "terminate":
		return d.detach(), nil
	case "configurationDone", "setExceptionBreakpoints":
		return wire.Empty{}, nil
	case "modules":
		return dap.ModulesResponseBody{Modules: []dap.Module{}}, nil
	case "threads":
		return dap.ThreadsResponseBody{Threads: []dap.Thread{{Id: thread, Name: "machine"}}}, nil
	case "dumpCell":
		return with(request, func(cell dumpCellArguments) (any, error) { return dumpCellBody{d.remember(cell.Code)}, nil })
	case "source":
		return with(request, d.source)
	case "setBreakpoints":
		return with(request, d.setBreakpoints)
	}
	return d.performOnRun(ctx, request)
}

func with[Arguments any](request debugRequest, perform func(Arguments) (any, error)) (any, error) {
	var arguments Arguments
	if len(request.Arguments) > 0 {
		if err := json.Unmarshal(request.Arguments, &arguments); err != nil {
			return nil, fmt.Errorf("the arguments are malformed: %w", err)
		}
	}
	return perform(arguments)
}

func (d *debugger) message(kind string) dap.ProtocolMessage {
	d.sequence++
	return dap.ProtocolMessage{Seq: d.sequence, Type: kind}
}

func (d *debugger) announce(event string, body any) {
	d.server.Publish(d.latest, "debug_event", debugEvent{dap.Event{ProtocolMessage: d.message("event"), Event: event}, body})
}

func (d *debugger) info() debugInfo {
	info := debugInfo{Started: d.started, HashMethod: "Murmur2", HashSeed: hashSeed, Prefix: pathPrefix, Suffix: pathSuffix,
		Breakpoints: []cellBreakpoints{}, StoppedThreads: []int{}}
	for _, path := range slices.Sorted(maps.Keys(d.breakpoints)) {
		info.Breakpoints = append(info.Breakpoints, cellBreakpoints{path, d.breakpoints[path]})
	}
	if d.paused != nil {
		info.StoppedThreads = []int{thread}
	}
	return info
}

func (d *debugger) attach() wire.Empty {
	d.started = true
	d.workspace.Attach(d.wait)
	d.announce("initialized", wire.Empty{})
	return wire.Empty{}
}

func (d *debugger) detach() wire.Empty {
	d.started, d.sources, d.breakpoints = false, nil, nil
	d.workspace.Attach(nil)
	if d.paused != nil {
		d.paused.motion = new(workspace.Continue)
	}
	return wire.Empty{}
}

// remember returns a cell's path.
func (d *debugger) remember(code string) string {
	if d.sources == nil {
		d.sources, d.breakpoints = map[string]string{}, map[string][]dap.SourceBreakpoint{}
	}
	path := cellPath(code)
	d.sources[path] = code
	return path
}

var errNoCell = errors.New("no cell has that path")

func (d *debugger) source(arguments dap.SourceArguments) (any, error) {
	if arguments.Source != nil {
		if code, found := d.sources[arguments.Source.Path]; found {
			return dap.SourceResponseBody{Content: code}, nil
		}
	}
	return nil, errNoCell
}

func (d *debugger) setBreakpoints(arguments dap.SetBreakpointsArguments) (any, error) {
	path := arguments.Source.Path
	code, found := d.sources[path]
	if !found {
		return nil, errNoCell
	}
	body := dap.SetBreakpointsResponseBody{Breakpoints: []dap.Breakpoint{}}
	var lines []int
	for _, breakpoint := range arguments.Breakpoints {
		lines = append(lines, breakpoint.Line)
		body.Breakpoints = append(body.Breakpoints, dap.Breakpoint{Verified: true, Line: breakpoint.Line, Source: &dap.Source{Path: path}})
	}
	d.workspace.SetBreakpoints(code, lines)
	if d.breakpoints[path] = arguments.Breakpoints; len(lines) == 0 {
		delete(d.breakpoints, path)
	}
	return body, nil
}
