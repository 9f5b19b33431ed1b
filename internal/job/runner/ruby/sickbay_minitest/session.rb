# frozen_string_literal: true

module SickbayMinitest
  # One run of Minitest, from before it reads its options until it has a verdict.
  class Session
    class << self
      # @return [Session, nil]
      attr_reader :current

      # Yields the arguments for Minitest to run with. A run that is left by `exit` in a test has no end.
      #
      # @param args [Array<String>]
      # @return [Boolean] Minitest's verdict
      def around(args, &minitest)
        @ran = true
        return yield args if Sickbay::Environment.inside_test?
        return in_session(args, &minitest) if defined?(Minitest::Result)

        Sickbay::Events.step_aside('minitest', "sickbay's hook does not work on Minitest #{Minitest::VERSION}")
        yield args
      end

      # @return [Session, nil] the one whose run reports to a reporter
      def of(reporter)
        current if current&.reports_to?(reporter)
      end

      # Minitest runs as the process exits, unless that is because of an error.
      #
      # @param error [Exception, nil] why the process exits
      def note_failed_load(error)
        exits_cleanly = error.nil? || (error.is_a?(SystemExit) && error.success?)
        return if @ran || exits_cleanly || Sickbay::Environment.inside_test?
        return unless Minitest.class_variable_get(:@@installed_at_exit)

        events = Sickbay::Events.new('minitest')
        events.error('a test file did not load', Failures.describe(error))
        events.write('end')
      end

      private

      def in_session(args)
        @current = new
        seed = Sickbay.request['trial'] && Order.seed
        Sickbay::Environment.unhooked { yield(seed ? [*args, '--seed', seed] : args) }.tap { @current.finish }
      ensure
        @current = nil
      end
    end

    # @return [Attempts, nil]
    attr_reader :attempts

    def initialize
      @request = Sickbay.request
      @options = @events = @reporter = @attempts = @order = nil
      @left_out = @reached_end = false
    end

    # Gives each test its action. A process with no tests, such as Rake's own, reports nothing.
    #
    # @param reporter [Minitest::CompositeReporter]
    # @param options [Hash{Symbol => Object}]
    def prepare(reporter, options)
      return if @options

      @options = options
      @catalog = Catalog.new(Minitest::Runnable.runnables)
      follow(reporter) unless @catalog.empty?
    end

    # @return [Boolean]
    def reports_to?(reporter)
      reporter.equal?(@reporter) && !@events.forked?
    end

    # Yields for Minitest to run its suites, or to hand them to workers.
    def run_suites
      outcome = @order&.fixed? ? @order.run(@reporter, @options) : yield
      @reached_end = true
      forgive_emptiness if @left_out && @recorder.idle?
      outcome
    end

    # A plugin may have a suite run shared hooks as soon as it is entered.
    #
    # @param suite [Class]
    # @return [Boolean] whether Minitest is to go through its tests
    def enter?(suite)
      @recorder.suite = suite
      suite.define_singleton_method(:with_info_handler) { |*, &tests| tests.call } if @request['list']
      return true if @request['list'] || !@catalog.omits?(suite)

      @left_out = true
      false
    end

    # Hears of each test that has passed the command's own filters, and yields each time that Minitest is to run it.
    #
    # @param suite [Class]
    # @param name [String] that of the test's method
    def dispatch(suite, name, &run)
      test = @catalog.test(suite, name)
      @recorder.list(test) if @request['list']
      return @left_out = true if @request['list'] || test.action == 'omit'

      @recorder.await(test)
      @order ? @order.run_rounds(test, &run) : yield
    end

    def finish
      return unless @events

      describe
      @recorder.finish(@reached_end)
      @events.write('end')
      @events.close
    end

    private

    def follow(reporter)
      @reporter = reporter
      @events = Sickbay::Events.new('minitest')
      @attempts = Attempts.new(@catalog)
      @recorder = Recorder.new(@catalog, @attempts, @events)
      arrange
      describe
      Sickbay::Variables.watch(Sickbay::DIRECTORY)
      @request['aside'] ? Reports.silence(reporter, @options) : Reports.show_muted
      @recorder.listen_to(reporter)
      Patches.follow_runs
    end

    def arrange
      @order = Order.new(@catalog, @events) if @request['trial']
      return unless @request['split']

      filters = @options.values_at(:filter, :include, :exclude).grep(String)
      @catalog.keep(Sickbay::Shard.choose(@catalog.scopes, filters, @events))
    end

    def describe
      seed = @order&.fixed? ? {} : { seed: @options[:seed].to_s, replay: "--seed #{@options[:seed]}" }
      versions = { 'runner.minitest' => Minitest::VERSION, 'runtime.ruby' => RUBY_VERSION }
      @events.write('session', workers: @recorder.workers, versions: versions, **seed)
    end

    # Minitest fails a run in which its filter picked nothing, and SimpleCov one that covered nothing.
    def forgive_emptiness
      @options.delete(:filter)
      @options.delete(:include)
      Sickbay::Coverage.drop
    end
  end
end
