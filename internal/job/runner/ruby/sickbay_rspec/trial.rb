# frozen_string_literal: true

module SickbayRSpec
  # Follows one example through its attempts, reports them, and mutes its own failure if it is to be muted.
  class Trial
    # @return [Blame]
    attr_reader :blame
    # @return [Exception, nil] the failure that was muted
    attr_reader :muted

    # @param example [RSpec::Core::Example]
    # @param fields [Hash{Symbol => Object}] what every attempt says of it
    # @param note [String, nil] what starts the message of its failure, if that is to be muted
    # @param events [Events]
    def initialize(example, fields, note, events)
      @example = example
      @fields = fields
      @note = note
      @events = events
      @declared = { skip: example.skipped?, pending: example.pending? }
      forget
    end

    # Readies it for a round of the example.
    def forget
      @blame = Blame.new
      @failure = @muted = @retried_at = @earlier_fault = @call_stack = nil
      @running = false
    end

    # @return [Identity]
    def identity
      Identity.new(*@fields.values_at(*Identity.members))
    end

    def start
      @running = true
    end

    # @return [Boolean] whether it has begun and not ended
    def running?
      @running
    end

    # @param call_stack [Array<Thread::Backtrace::Location>, nil] of a call to `skip` or `pending`
    def called_off(call_stack)
      @call_stack = call_stack unless @declared[:skip] || @call_stack
    end

    # @return [String, nil] its status in place of "pending". For "unknown", RSpec keeps that of the last run.
    def status_to_persist
      return 'failed' if muted

      'unknown' if @fields[:action] == 'skip'
    end

    # @return [Boolean] whether it loses its retries
    def once?
      !@note.nil? && @fields[:action] != 'watch'
    end

    # Yields to run the example with its before and after hooks. An around hook may do so
    # many times, and it is a retry if that hook has cleared the last time's failure.
    def attempt
      retrying if @failure && !@example.exception
      blame.enter(:own)
      result = yield
      blame.enter(:around)
      @failure = @example.exception
      result
    end

    # Yields for RSpec to give its verdict on the example.
    def finish
      settle(@example.exception) if @example.exception
      @running = false
      Sickbay::Variables.note_changes
      passed = yield
      result = @example.execution_result
      report(outcome, result.finished_at, muted || @example.exception) unless RSpec.configuration.dry_run?
      passed
    end

    private

    def retrying
      now = RSpec::Core::Time.now
      report('failed', now, @failure)
      @retried_at = now
      @earlier_fault ||= blame.fault(@failure) if @note
    end

    def settle(failure)
      fault, error = blame.fault(failure) || @earlier_fault
      if fault
        @events.error("#{@fields[:path].join(' ')} #{fault}", error, scope: @fields[:scope])
      elsif @note
        mute(failure)
      end
    end

    # Makes it a pending example that failed as expected, which RSpec shows in full and does not count.
    def mute(failure)
      result = @example.execution_result
      result.pending_message = Sickbay.muted_reason(@note, failures(failure))
      result.pending_exception = @muted = failure
      result.pending_fixed = false
      @example.instance_variable_set(:@exception, nil)
    end

    def outcome
      return 'failed' if muted

      case @example.execution_result.status
      when :passed then 'passed'
      when :pending then 'skipped'
      else skipped_in_broken_group? ? 'skipped' : 'failed'
      end
    end

    # RSpec fails even the skipped examples of a group whose before(:context) hook failed.
    def skipped_in_broken_group?
      @fields[:action] == 'skip' && !@failure
    end

    def report(outcome, now, failure)
      fields = @fields.merge(outcome: outcome, seconds: now - (@retried_at || @example.execution_result.started_at))
      fields[:retry] = true if @retried_at
      fields[:selfSkipped] = true if outcome == 'skipped' && may_depend_on_an_example?
      fields[:failures] = failures(failure) if failure
      @events.write('attempt', fields)
    end

    def may_depend_on_an_example?
      failed_as_declared = @declared[:pending] && !@example.skipped?
      return false if @declared[:skip] || failed_as_declared || @fields[:action] == 'skip'

      !Sickbay::Source.plain_skip?(@call_stack)
    end

    def failures(failure)
      Blame.parts(failure).map { |part| @events.failure(part) }
    end
  end
end
