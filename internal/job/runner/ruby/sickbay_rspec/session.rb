# frozen_string_literal: true

module SickbayRSpec
  # One run of RSpec, from before it loads the user's files until it has an exit code.
  class Session
    class << self
      # @return [Session, nil]
      attr_accessor :current
    end

    # @return [RSpec::Core::Runner]
    attr_reader :runner
    # @return [RSpec::Core::Configuration]
    attr_reader :configuration
    # @return [Events]
    attr_reader :events

    # @param runner [RSpec::Core::Runner]
    def initialize(runner)
      @runner = runner
      @configuration = runner.configuration
      @world = runner.world
      @request = Sickbay.request
      @events = Events.new(configuration)
      @directory = Dir.pwd
      @order = @request['trial'] && Order.new(@request)
      @trials = []
      @depth = 0
    end

    # Yields for the whole run. One that is left by a signal, or by `exit` in an example, has no end.
    #
    # @return [Integer] the exit code
    def run(&rspec)
      start
      code = Sickbay::Environment.unhooked { @request['aside'] ? Aside.around(runner, &rspec) : yield }
      finish
      code
    rescue SystemExit
      events.give_up('code outside the examples called exit') if @trials.none?(&:running?)
      raise
    ensure
      Session.current = nil
      events.close
    end

    # Yields for a run of RSpec that an example makes, which is that example's own business.
    def nested
      @depth += 1
      yield
    ensure
      @depth -= 1
    end

    # @return [Boolean] whether what a reporter hears now is of this run
    def reports_to?(reporter)
      @depth.zero? && reporter.equal?(configuration.reporter)
    end

    # Gives each example its action, and yields to run them.
    #
    # @param groups [Array<RSpec::Core::ExampleGroup>] those at the top level
    # @return [Integer] the exit code
    def run_specs(groups, &rspec)
      describe
      all = groups.flat_map(&:descendants)
      obstacle = Support.obstacle_to_examples(all, @world)
      Sickbay::Events.step_aside('rspec', obstacle) if obstacle
      obstacle ? yield : run_groups(groups, all, &rspec)
    end

    private

    def run_groups(groups, all)
      tests = identify(all.flat_map(&:filtered_examples))
      return list(tests) if @request['list']

      narrow(all, tests) if tests.reject! { |_, fields| fields[:action] == 'omit' }
      plan(tests)
      @order&.arrange(groups, tests.keys, events)
      Sickbay::Variables.watch(@directory)
      yield
    end

    def start
      Session.current = self
      @order&.prepare(runner)
      Split.new(events).prepare(runner) if @request['split']
      RSpec::Core::Reporter.prepend(Patches::Reporter)
      configuration.backtrace_exclusion_patterns += [%r{/sickbay(_rspec)?/\w+\.rb}]
    end

    def finish
      describe # again, as a group with an order of its own uses the seed only when it runs
      explained = @world.non_example_failure || configuration.reporter.fail_fast_limit_met?
      events.write('unrecorded', message: 'RSpec was interrupted') if @world.wants_to_quit && !explained
      events.write('end')
    end

    def describe
      seed = configuration.seed_used? ? { seed: configuration.seed.to_s, replay: "--seed #{configuration.seed}" } : {}
      versions = { 'runner.rspec' => RSpec::Core::Version::STRING, 'runtime.ruby' => RUBY_VERSION }
      events.write('session', workers: ENV.fetch('PARALLEL_TEST_GROUPS', 1).to_i, versions: versions, **seed)
    end

    # @return [Hash{RSpec::Core::Example => Hash}] what every attempt of each example says of it
    def identify(examples)
      identities = Identity.index(@world.all_examples, @directory)
      rules = Sickbay::Rules.new(@request)
      worker = ENV.fetch('TEST_ENV_NUMBER', '')
      examples.to_h do |example|
        identity = identities.fetch(example)
        [example, identity.to_h.update(key: example.id, action: rules.action(identity), worker: worker)]
      end
    end

    def list(tests)
      tests.each_value { |fields| events.write('attempt', fields.merge(outcome: 'skipped')) }
      0
    end

    # Leaves RSpec with only these tests. It must exit 0 if there are none.
    def narrow(groups, tests)
      groups.each { |group| @world.filtered_examples[group] = group.filtered_examples.select { |e| tests.key?(e) } }
      return unless tests.empty?

      configuration.fail_if_no_examples = false
      Sickbay::Coverage.drop
    end

    def plan(tests)
      Patches.apply_to_examples
      @trials = tests.map do |example, fields|
        example.metadata[:skip] ||= 'quarantined' if fields[:action] == 'skip'
        example.sickbay_trial = Trial.new(example, fields, @request['notes'][fields[:action]], events)
      end
      events.write('planned', keys: tests.keys.map(&:id))
    end
  end
end
