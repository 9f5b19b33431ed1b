# frozen_string_literal: true

module SickbayMinitest
  # Tells a test's own failures from the others that Minitest books to it. A failure that was not seen to be its own is not.
  #
  # Each failure is marked with where it came from, so that the mark goes with it from a forked worker.
  class Blame
    # Minitest runs a test in steps. The first is the set-up and the test, and in the second, mocks are verified.
    OWN_STEPS = 2
    FAULTS = Hash.new('failed outside its own code').update(
      teardown: 'was followed by a teardown error',
      thread: 'was hit by an error from a thread that it did not start',
      signal: 'was hit by an error from a signal handler, which another test may have set'
    ).freeze

    # Has the test that a thread is running hear of an error that another thread raises in it.
    module Interruptible
      def raise(*)
        thread_variable_get(:sickbay_blame)&.interrupted_by(Thread.current) unless equal?(Thread.current)
        super
      end
      ruby2_keywords :raise
    end

    class << self
      # @param instance [Minitest::Test]
      # @return [Blame, nil] that of its attempt, while that runs
      def of(instance)
        instance.instance_variable_get(:@sickbay_blame) if instance.instance_variable_defined?(:@sickbay_blame)
      end

      # @param result [Minitest::Result] one that failed
      # @return [Array(String, Exception), nil] what went wrong besides the test's own code, if anything did
      def fault(result)
        stray = result.failures.grep_v(Minitest::Skip).find { |failure| origin(failure) != :own }
        [FAULTS[origin(stray)], stray] if stray
      end

      # @return [:own, :teardown, :thread, :signal, nil]
      def origin(failure)
        failure.instance_variable_get(:@sickbay_origin) if failure.instance_variable_defined?(:@sickbay_origin)
      end
    end

    # @param instance [Minitest::Test] one that is about to run
    def initialize(instance)
      @instance = instance
      @steps = 0
      @interrupted = false
      @raised_in_trap = false
      @earlier_threads = Thread.list
    end

    # Yields for the attempt.
    #
    # @return [Object] what the block returns
    def follow(&attempt)
      @instance.instance_variable_set(:@sickbay_blame, self)
      Thread.current.thread_variable_set(:sickbay_blame, self)
      TracePoint.new(:raise) { @raised_in_trap ||= in_trap? }.enable(&attempt)
    ensure
      Thread.current.thread_variable_set(:sickbay_blame, nil)
      @instance.remove_instance_variable(:@sickbay_blame)
    end

    # Timeout keeps one thread for all the time limits of a process, and so for the test's own.
    #
    # @param thread [Thread] one that is raising an error in the test's
    def interrupted_by(thread)
      @interrupted = true if @earlier_threads.include?(thread) && thread.name != 'Timeout'
    end

    def end_step
      @steps += 1
      fresh = @instance.failures.reject { |failure| failure.frozen? || Blame.origin(failure) }
      fresh.each { |failure| failure.instance_variable_set(:@sickbay_origin, step_origin) }
    end

    private

    # Ruby says so only by refusing to take a lock there.
    def in_trap?
      Mutex.new.synchronize { false }
    rescue ThreadError
      true
    end

    def step_origin
      return :signal if @raised_in_trap
      return :thread if @interrupted || @earlier_threads.any? { |thread| aborted?(thread) }

      @steps > OWN_STEPS ? :teardown : :own
    end

    # Such a thread's error is raised again in the main thread, in whichever test is running.
    def aborted?(thread)
      thread.status.nil? && (thread.abort_on_exception || Thread.abort_on_exception)
    end
  end
end
