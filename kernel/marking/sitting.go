package marking

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"asmbook/kernel/view"
	"asmbook/kernel/workspace"
)

// A sitting is one run of the teacher's notebook with someone's answers.
type sitting struct {
	work
	rehearsal bool // the answers are the teacher's, and set the limits of the steps
	public    bool // the tests are as the students' copy has them

	workspace *workspace.Workspace
	outcomes  []Outcome
}

// wholeFile is the ID of the answer that a source file is.
const wholeFile = "the file"

// play runs the notebook on a fresh machine.
func (m *Marker) play(ctx context.Context, s sitting) (_ []Outcome, err error) {
	s.workspace, err = workspace.New(workspace.Options{Machine: m.machine, Folder: m.options.Folder, Terms: m.terms, Seed: m.options.Seed})
	if err != nil {
		return nil, err
	}
	if s.cells == nil {
		s.playFile(ctx, m.steps)
		return s.outcomes, ctx.Err()
	}
	for i := range m.steps {
		if step := &m.steps[i]; step.isAnswer() {
			s.answer(ctx, step)
		} else {
			s.run(ctx, step)
		}
	}
	return s.outcomes, ctx.Err()
}

// playFile has a source file stand for each stretch of answer cells, since it may
// need what the teacher defines in between. Tests wait while that may be why it fails.
func (s *sitting) playFile(ctx context.Context, steps []step) {
	file := Outcome{ID: wholeFile, Source: s.file}
	var waiting []*step
	for i := range steps {
		switch step := &steps[i]; {
		case step.test != nil:
			waiting = append(waiting, step)
		case !step.isAnswer():
			s.run(ctx, step)
		case i == 0 || !steps[i-1].isAnswer():
			file = s.execute(ctx, Outcome{ID: wholeFile, Source: s.file, Count: cmp.Or(file.Count, step.count)})
		}
		if !file.Failed || !slices.ContainsFunc(steps[i:], step.isAnswer) {
			for ; len(waiting) > 0; waiting = waiting[1:] {
				s.run(ctx, waiting[0])
			}
		}
	}
	s.outcomes = slices.Insert(s.outcomes, 0, file)
}

// answer runs the student's cell for a step. Of several with its grade_id it
// takes the last, as nbgrader does, but passes over any that are still blank.
func (s *sitting) answer(ctx context.Context, step *step) {
	o := Outcome{ID: step.id, Count: step.count, Why: "the cell is missing"}
	for _, source := range slices.Backward(s.cells[step.id]) {
		if text := strings.TrimSpace(source); text != "" && text != strings.TrimSpace(step.public) {
			o.Source, o.Why = source, ""
			break
		}
		o.Source, o.Why = source, "not answered"
	}
	s.outcomes = append(s.outcomes, s.execute(ctx, o))
}

func (s *sitting) execute(ctx context.Context, answer Outcome) Outcome {
	why := answer.Why
	answer.take(s.workspace.Execute(ctx, workspace.Request{Code: answer.Source, Count: answer.Count, Answer: true}))
	answer.Why = cmp.Or(why, answer.Why)
	return answer
}

// run runs a cell of the teacher's.
func (s *sitting) run(ctx context.Context, step *step) {
	request := workspace.Request{Code: step.Source, Count: step.count, Limit: step.limit}
	if s.public {
		request.Code = step.public
	}
	result := s.workspace.Execute(ctx, request)
	if s.rehearsal {
		step.limit = workspace.AnswerLimit + 10*instructionsOf(result)
	}
	o := Outcome{Count: step.count, Test: step.test}
	if o.take(result); step.test != nil {
		o.ID = step.id
	}
	s.outcomes = append(s.outcomes, o)
}

func instructionsOf(result workspace.Result) (total int64) {
	for _, block := range result.Blocks {
		if summary, ok := block.(view.Summary); ok {
			total += int64(summary.Instructions)
		}
	}
	return total
}
