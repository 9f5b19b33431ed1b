# frozen_string_literal: true

module SickbayRSpec
  # Has RSpec load only one shard's files.
  class Split
    # @param events [Events]
    def initialize(events)
      @events = events
    end

    # @param runner [RSpec::Core::Runner]
    def prepare(runner)
      split = self
      @filters = runner.options.options.slice(:inclusion_filter, :exclusion_filter, :full_description).map(&:inspect)
      runner.configuration.define_singleton_method(:load_spec_files) do
        self.files_to_run = split.keep(files_to_run)
        super()
        self.fail_if_no_examples = false # only now, as a spec file may have set it
        Sickbay::Coverage.drop if files_to_run.empty?
      end
    end

    # Reports the choice too.
    #
    # @param files [Array<String>] all of the suite's
    # @return [Array<String>] this shard's
    def keep(files)
      scopes = files.to_h { |file| [file, Sickbay.relative(file, Dir.pwd)] }
      ours = Sickbay::Shard.choose(scopes.values, @filters, @events)
      files.select { |file| ours[scopes[file]] }
    end
  end
end
