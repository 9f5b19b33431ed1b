# frozen_string_literal: true

module SickbayRSpec
  # Hides the hook from processes that examples start: an RSpec among them is that example's own business.
  module Environment
    class << self
      # @param users [Hash{String => String}] the user's values of the variables that load hooks
      # @return [Object] what the block returns
      def unhooked(users)
        hooked = users.to_h { |name, _| [name, ENV.fetch(name, nil)] }
        users.merge(ruby_variables).each { |name, value| ENV[name] = value.empty? ? nil : value }
        yield
      ensure
        ENV.update(hooked)
      end

      private

      # Bundler has added to these since the user set them, so only sickbay's part is taken out.
      def ruby_variables
        {
          'RUBYOPT' => (ENV.fetch('RUBYOPT', '').split - ['-rsickbay_rspec']).join(' '),
          'RUBYLIB' => ENV.fetch('RUBYLIB', '').split(File::PATH_SEPARATOR)
                          .reject { |folder| File.identical?(folder, SOURCE) }.join(File::PATH_SEPARATOR)
        }
      end
    end
  end
end
