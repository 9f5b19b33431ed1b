# frozen_string_literal: true

require File.join(__dir__, 'lines')

module Sickbay
  # Reports the state that each test leaves changed, and puts back what the trial asks to have undone.
  class Watcher
    # A trial of so few tests can afford to look at the state after each line of them.
    FEW_TESTS = 12

    # @param events [Events]
    def initialize(events)
      request = Sickbay.request
      @events = events
      @undo = Array(request['trial']['undo']).map { |state| state.values_at('kind', 'name') }
      @finds_lines = request['others'] == 'omit' && request['rules'].size <= FEW_TESTS
      @state = State.new
    end

    # Yields to run a test.
    #
    # @param test [Named] one that has a source_file too
    # @return [Object] what the block returns
    def around(test, &run)
      before = @state.snapshot
      lines = Lines.new(@state, before)
      outcome = @finds_lines ? lines.follow(test.source_file, &run) : yield
      changed = @state.changes(before, @state.snapshot)
      report(test, changed, lines)
      (changed & @undo).each { |key| @state.restore(key, before) }
      outcome
    end

    private

    def report(test, changed, lines)
      return if changed.empty?

      changes = changed.map do |key|
        site = lines[key] ? { file: test.source_file, line: lines[key] } : {}
        { kind: key.first, name: key.last, **site }
      end
      @events.write('changed', scope: test.scope, path: test.path, ordinal: test.ordinal, changes: changes)
    end
  end
end
