# frozen_string_literal: true

module SickbayRSpec
  # Gives a trial its seed, its order and its rounds, and has it load only the files that it needs.
  class Order
    # @param request [Hash] one that has a trial
    def initialize(request)
      @seed, @as_typed = request['trial'].values_at('seed', 'asTyped')
      @rules = request['others'] == 'omit' ? request['rules'] : nil
      @root = request['root']
      @places = {}.compare_by_identity
    end

    # Call before RSpec reads its options, so that `Kernel.srand config.seed` gets the trial's.
    #
    # @param runner [RSpec::Core::Runner]
    def prepare(runner)
      options = runner.options.options
      options[:fail_fast] = false
      narrow_files(runner.configuration) if @rules
      return if @as_typed

      options.delete(:order)
      runner.configuration.force(@seed.empty? ? { order: 'defined' } : { seed: @seed })
    end

    # @param groups [Array<RSpec::Core::ExampleGroup>] those at the top level, which are replaced by those to run
    # @param examples [Array<RSpec::Core::Example>] those that will run
    # @param events [Events]
    def arrange(groups, examples, events)
      Rounds.conduct(examples, events)
      return if @as_typed

      all = groups.flat_map(&:descendants)
      return follow_rules(groups, all, examples) if @rules

      all.each { |group| group.metadata[:order] = :defined if group.metadata[:order] == :random } if @seed.empty?
    end

    # Makes this one of RSpec's ordering strategies.
    #
    # @param items [Array] examples or groups
    # @return [Array]
    def order(items)
      items.sort_by { |item| @places.fetch(item, @rules.size) }
    end

    private

    def narrow_files(configuration)
      files = @rules.map { |rule| File.expand_path(rule['scope'], @root) }
      configuration.define_singleton_method(:load_spec_files) do
        self.files_to_run = files_to_run.select { |file| files.include?(File.expand_path(file)) }
        self.fail_if_no_examples = false
        super()
      end
    end

    def follow_rules(groups, all, examples)
      passes = passes_through(in_order_of_rules(examples))
      RSpec.configuration.ordering_registry.register(:sickbay, self)
      all.each { |group| group.metadata[:order] = :sickbay }
      groups.replace(passes.map { |pass| top_of(pass.first.example_group) })
      make_passes(groups.uniq, passes)
    end

    def in_order_of_rules(examples)
      positions = @rules.each_with_index.to_h { |rule, at| [rule['test'], at] }
      examples.sort_by { |example| positions[example.sickbay_trial.identity.id] }
    end

    def top_of(group)
      group.parent_groups.last
    end

    def make_passes(tops, passes)
      tops.each { |top| before_each_run(top) { keep_to(top, passes.shift) } }
    end

    # RSpec runs one group at a time, and a group's own examples before those of the groups in it. Any other
    # order takes more than one pass through a top-level group, each with its own context hooks.
    #
    # @return [Array<Array<RSpec::Core::Example>>]
    def passes_through(examples)
      entered = {}.compare_by_identity
      passes = examples.slice_when do |previous, example|
        previous.example_group.parent_groups.each { |group| entered[group] = true }
        ends_pass = !follows?(example.example_group, previous.example_group, entered)
        entered.clear if ends_pass
        ends_pass
      end
      passes.to_a
    end

    # @return [Boolean] whether a pass can go on to an example of one group after an example of another
    def follows?(group, previous, entered)
      return true if group.equal?(previous)

      to_enter = [group, *(group.parent_groups - previous.parent_groups)]
      top_of(group).equal?(top_of(previous)) && to_enter.none? { |each| entered.key?(each) }
    end

    def before_each_run(top)
      top.define_singleton_method(:run) do |*arguments|
        yield if equal?(top) # The groups in it inherit this method.
        super(*arguments)
      end
    end

    # Leaves a top-level group with only some examples. A group in it takes the place of its first.
    def keep_to(top, examples)
      own = examples.group_by(&:example_group)
      top.descendants.each do |group|
        RSpec.world.filtered_examples[group] = own.fetch(group, [])
        group.instance_variable_set(:@descendant_filtered_examples, nil)
      end
      @places.clear
      examples.each_with_index do |example, place|
        [example, *example.example_group.parent_groups].each { |item| @places[item] ||= place }
      end
    end
  end
end
