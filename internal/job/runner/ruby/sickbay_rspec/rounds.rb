# frozen_string_literal: true

module SickbayRSpec
  # Takes an example through the rounds of a trial. RSpec's reporter hears only of the last, as it expects one run of each.
  module Rounds
    # @param examples [Array<RSpec::Core::Example>] those that will run
    # @param events [Events]
    def self.conduct(examples, events)
      RSpec::Core::Example.prepend(self)
      conductor = Sickbay::Conductor.new(events)
      examples.each { |example| example.sickbay_conductor = conductor }
    end

    # @return [Sickbay::Conductor, nil]
    attr_accessor :sickbay_conductor

    def run(instance, reporter)
      return super unless sickbay_conductor

      test = sickbay_trial.identity
      last = sickbay_conductor.rounds - 1
      last.times do |round|
        sickbay_afresh { |fresh| sickbay_conductor.around(test, round) { super(fresh, RSpec::Core::NullReporter) } }
      end
      sickbay_conductor.around(test, last) { super(instance, reporter) }
    end

    private

    # Yields a new instance of the example's group, and then makes the example forget that it has run.
    def sickbay_afresh
      unrun = metadata.dup
      yield sickbay_instance
      metadata.replace(unrun).update(execution_result: RSpec::Core::Example::ExecutionResult.new)
      @exception = nil
      sickbay_trial.forget
    end

    def sickbay_instance
      instance = example_group.new(inspect_output)
      example_group.set_ivars(instance, example_group.before_context_ivars)
      instance
    end
  end
end
