# frozen_string_literal: true

module SickbayMinitest
  # Sees each result before any reporter does, reports the truth of it, and mutes its own failure if it is to be muted.
  # It works in the main process, and Minitest hands it one result at a time.
  class Recorder
    # @return [Class, nil] the one that Minitest has entered last
    attr_accessor :suite

    # @param catalog [Catalog]
    # @param attempts [Attempts]
    # @param events [Sickbay::Events]
    def initialize(catalog, attempts, events)
      @catalog = catalog
      @attempts = attempts
      @events = events
      @awaited = {}
      @workers = {}
      @suite = nil
      @idle = true
      @counted_failure = false
    end

    # @param reporter [Minitest::CompositeReporter]
    def listen_to(reporter)
      recorder = self
      reporter.define_singleton_method(:record) do |result|
        recorder.record(result)
        super(result)
      end
    end

    # @return [Boolean] whether no test has been started
    def idle?
      @idle
    end

    # @return [Integer] how many have run tests so far
    def workers
      [@workers.size, 1].max
    end

    # @param test [Test]
    def list(test)
      @events.write('attempt', test.fields.merge(outcome: 'skipped'))
    end

    # @param test [Test] one that is about to run, or to wait for a worker
    def await(test)
      @idle = false
      @awaited[test.key] = test
      @events.write('planned', keys: [test.key])
    end

    # @param result [Minitest::Result]
    def record(result)
      return if @events.forked?

      Failures.hide_hook(result)
      history = Attempts.history_of(result)
      test = @catalog.test_of(history.key, result)
      test ? record_test(test, history, result) : record_shared_hook(result)
      @counted_failure ||= outcome(result) == 'failed'
      Sickbay::Variables.note_changes
    end

    # A failure explains a stop, as under --fail-fast. Minitest 5.15 passes a run that is interrupted.
    #
    # @param reached_end [Boolean] whether Minitest went through all its suites
    def finish(reached_end)
      return if @counted_failure

      @awaited.each_value { |test| @events.error("#{test.key} never ended", {}, key: test.key, scope: test.scope) }
      @events.write('unrecorded', message: 'Minitest did not go through all its tests') unless reached_end
    end

    private

    def record_test(test, history, result)
      @awaited.delete(test.key)
      @attempts.forget(test)
      results = [*history.earlier, result]
      results.each_with_index { |attempt, number| report(test, attempt, history.worker, number.positive?) }
      settle(test, results) if outcome(result) == 'failed'
    end

    # minitest-hooks reports a shared hook as if it were a test. If before_all skips, it says nothing of the suite's tests.
    def record_shared_hook(result)
      if outcome(result) == 'failed'
        @events.error("#{result.klass}##{result.name} failed outside any test", Failures.describe(result.failure))
      elsif result.skipped? && result.name != 'after_all'
        @catalog.wanted_in(suite).each { |test| report(test, result, nil, false) }
      end
    end

    def outcome(result)
      return 'skipped' if result.skipped?

      result.passed? ? 'passed' : 'failed'
    end

    def report(test, result, worker, retried)
      fields = test.fields.update(outcome: outcome(result), seconds: result.time.to_f, retry: retried)
      fields[:failures] = Failures.of(result) if fields[:outcome] == 'failed'
      fields[:selfSkipped] = true if may_depend_on_a_test?(test, result)
      @events.write('attempt', worker ? fields.update(in_worker(test, worker)) : fields)
    end

    def may_depend_on_a_test?(test, result)
      result.skipped? && test.action != 'skip' && !Skips.plain?(result.failure)
    end

    def in_worker(test, worker)
      { worker: (@workers[worker] ||= @workers.size + 1).to_s, concurrent: @catalog.ruled_file?(test) }
    end

    def settle(test, results)
      fault, failure = results.filter_map { |result| Blame.fault(result) }.first
      if fault
        @events.error("#{test.path.last} #{fault}", Failures.describe(failure), scope: test.scope)
      elsif test.note
        Failures.mute(results.last, test.note)
      end
    end
  end
end
