# frozen_string_literal: true

module SickbayRSpec
  # Tells an example's own errors from those that RSpec only books to it, by the phase that each came from.
  # An error that was not seen to be its own is not.
  class Blame
    FAULTS = Hash.new('failed in an around hook').update(
      shared: 'failed in a shared hook',
      teardown: 'was followed by a teardown error'
    ).freeze

    # @param error [Exception, nil]
    # @return [Array<Exception>] the single errors that it is made of
    def self.parts(error)
      return [] unless error

      error.respond_to?(:all_exceptions) ? error.all_exceptions.flat_map { |part| parts(part) } : [error]
    end

    def initialize
      @phase = :shared
      @origins = {}.compare_by_identity
    end

    # @param phase [:around, :own, :teardown, :unwinding] the last is for an example that was left by a throw
    def enter(phase)
      # aggregate_failures keeps failed expectations to itself until every hook has run.
      notifier = RSpec::Support.failure_notifier
      notifier.failures.each { |error| note(error) } if notifier.respond_to?(:failures)
      @phase = phase
    end

    # @param error [Exception] one that has just been raised
    def note(error)
      Blame.parts(error).each { |part| @origins[part] ||= timed_out?(part) ? :own : @phase }
    end

    # @param error [Exception] what the example failed with
    # @return [Array(String, Exception), nil] what went wrong besides its own code, if anything did
    def fault(error)
      stray = Blame.parts(error).find { |part| @origins[part] != :own }
      [FAULTS[@origins[stray]], stray] if stray
    end

    private

    # Before timeout 0.3, an around hook's Timeout leaves the example by a throw, and raises only in that hook.
    def timed_out?(error)
      @phase == :unwinding && defined?(Timeout::Error) && error.is_a?(Timeout::Error)
    end
  end
end
