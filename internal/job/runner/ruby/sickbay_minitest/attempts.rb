# frozen_string_literal: true

module SickbayMinitest
  # Follows each run of a test's method, in whichever thread or forked worker that happens.
  # A plugin may run a test many times, and report only its last result, so that result is told of the others.
  class Attempts
    # What a result brings from where it ran: its test's key, the results that failed before it, and a name for its worker.
    History = Struct.new(:key, :earlier, :worker)
    NO_HISTORY = History.new(nil, [], nil).freeze

    # @param result [Minitest::Result]
    # @return [History]
    def self.history_of(result)
      result.instance_variable_defined?(:@sickbay_history) ? result.instance_variable_get(:@sickbay_history) : NO_HISTORY
    end

    # @param catalog [Catalog]
    def initialize(catalog)
      @catalog = catalog
      @failed = {}
      @main = [Process.pid, Thread.current.object_id]
    end

    # Yields to run a test, unless it is to be skipped or has had its one run.
    #
    # @param instance [Minitest::Test]
    # @return [Minitest::Result]
    def make(instance, &run)
      test = @catalog.known(instance.class, instance.name)
      return yield if test.nil? || inside_test?

      earlier = @failed.fetch(test.key, [])
      return repeat(instance, earlier.last) if test.once? && earlier.any?

      remember(test, earlier, attempt(test, instance, &run))
    end

    # Call once a test's result has been reported, as another run of it is then no retry.
    #
    # @param test [Test]
    def forget(test)
      @failed.delete(test.key)
    end

    private

    # A test that another runs, as a test of some assertion might, is that one's own business.
    def inside_test?
      Thread.current.thread_variable_get(:sickbay_blame)
    end

    def attempt(test, instance, &run)
      test.action == 'skip' ? leave_out(instance) : Blame.new(instance).follow(&run)
    end

    def repeat(instance, result)
      instance.failures = result.failures.dup
      result
    end

    def leave_out(instance)
      instance.time = 0
      instance.failures << Skips.make('quarantined', [])
      Minitest::Result.from(instance)
    end

    def remember(test, earlier, result)
      worker = [Process.pid, Thread.current.object_id]
      result.instance_variable_set(:@sickbay_history, History.new(test.key, earlier, worker == @main ? nil : worker))
      @failed[test.key] = [*earlier, result] unless result.passed? || result.skipped?
      result
    end
  end
end
